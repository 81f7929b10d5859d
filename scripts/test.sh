#!/usr/bin/env bash
# Installs what is missing, builds and runs the tests. Arguments go to ctest.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test
build_project -DCOMPOSCAN_TESTS=ON
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
