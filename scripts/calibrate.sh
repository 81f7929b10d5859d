#!/usr/bin/env bash
# Prints the false-positive and power tables of docs/calibration.md. It takes a few minutes.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test
build_project -DCOMPOSCAN_TESTS=ON
"$build/tests/composcan_calibrate"
