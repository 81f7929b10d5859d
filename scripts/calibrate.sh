#!/usr/bin/env bash
# Prints the tables of docs/calibration.md, in a few minutes: all, or those named among nulls, power and codak.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test
build_project -DCOMPOSCAN_TESTS=ON
"$build/tests/composcan_calibrate" "$@"
