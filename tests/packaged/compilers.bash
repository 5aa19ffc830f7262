# What the tests of packaged compilers share.
# shellcheck shell=bash

setup_file() {
    "$ROOT/scripts/packaged-compilers" >"$BATS_FILE_TMPDIR/table"
}

setup() {
    isolate
    export TRITON_CACHE_DIR=$PWD/triton
}

# choose NAME: sets ROW to that compiler's line of scripts/packaged-compilers.
choose() {
    # shellcheck disable=SC2034
    IFS=$'\t' read -ra ROW < <(grep "^$1" "$BATS_FILE_TMPDIR/table")
}
