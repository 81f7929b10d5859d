#!/usr/bin/env bash
# Builds the .deb and the archive with the static program, and leaves both in build/packages/.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
packages=$build/packages

install_packages build package
target=composcan build_project
cpack --config "$build/CPackConfig.cmake" -B "$packages"
build=$root/build-static
build_project -DCOMPOSCAN_STATIC=ON -DCOMPOSCAN_TESTS=OFF
cpack --config "$build/CPackConfig.cmake" -B "$packages"
