#!/usr/bin/env bash
# Runs the tests under sanitizers.
#
#   scripts/sanitize.sh [address,undefined | thread] [CTEST_OPTION...]
set -euo pipefail
source "$(dirname "$0")/setup.sh"
sanitizers=${1:-address,undefined}
build=$root/build-${sanitizers%%,*}

# LLVM's OpenMP tells the thread sanitizer about its barriers, and GCC's does not.
install_packages build test sanitize
target=composcan_tests build_project -DCMAKE_CXX_COMPILER=clang++-16 -DCOMPOSCAN_SANITIZE="$sanitizers"
# An exit status of its own keeps a finding from passing for an error that a test expects.
export ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$root/tests/support/library_leaks.txt:print_suppressions=0
export TSAN_OPTIONS=exitcode=66:ignore_noninstrumented_modules=1
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure "${@:2}"
