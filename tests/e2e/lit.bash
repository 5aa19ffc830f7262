# shellcheck shell=bash

# Runs the RUN line of test.mlir as lit would: with the project's tools on the path, and pipefail.
lit() {
    local tools line
    tools=$(dirname "$(realpath "$(command -v "$MLIR_OPT")")")
    line=$(sed -n '1s|^// RUN: ||; 1s/%t/test.out/g; 1s/%s/test.mlir/gp' test.mlir)
    PATH=$(dirname "$IRSTEP"):$tools:$PATH bash -o pipefail -c "${line:-exit 99}"
}
