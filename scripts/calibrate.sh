#!/usr/bin/env bash
# Prints the tables of docs/calibration.md, in a quarter of an hour: all, or those named among nulls, power,
# interaction, relatives, large and codak. REAL_COMPOSITION names a table of at least 318 samples by the 22 LM22 types; signals
# are then planted in its samples in place of simulated ones.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test
build_project -DCOMPOSCAN_TESTS=ON
unpack_mice "$build/mice"
MICE=$build/mice "$build/tests/composcan_calibrate" "$@"
