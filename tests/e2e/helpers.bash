# What every end-to-end test loads. scripts/test sets the variables below; their defaults suit a
# `bats tests/e2e/NAME.bats` from the project's root after `make -C build check`.
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
: "${BUILD:=$ROOT/build}"
: "${IRSTEP:=$BUILD/irstep}"
: "${MLIR_OPT:=$(sed -n 's/^MLIR_OPT = //p' "$BUILD/Makefile")}"
: "${PLUGIN:=$BUILD/libfaulty.so}"
INPUTS=$ROOT/tests/inputs
export IRSTEP_MLIR_OPT=$MLIR_OPT

# Gives the test a folder and a home of its own. Call it from setup().
isolate() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_STATE_HOME=$PWD/state XDG_CONFIG_HOME=$PWD/config LC_ALL=C.UTF-8
    export XDG_CACHE_HOME=${SHARED_CACHE:-$PWD/cache}
    ulimit -c 0
}

irstep() {
    "$IRSTEP" "$@"
}

# command_of NAME [RUN|TWIN]: sets COMMAND to the words of that line of tests/inputs/NAME.mlir.
command_of() {
    local file=$INPUTS/$1.mlir word
    COMMAND=()
    while IFS= read -r word; do
        word=${word//%plugin/$PLUGIN}
        COMMAND+=("${word//%s/$file}")
    done < <(sed -n "s|^// ${2:-RUN}: mlir-opt ||p" "$file" | xargs printf '%s\n')
    COMMAND=("$MLIR_OPT" "${COMMAND[@]}")
}

# record_input NAME [RUN|TWIN] [OPTION...]: records it into run.irstep, however the compiler ends,
# and sets RECORD_STATUS.
record_input() {
    command_of "$1" "${2:-RUN}"
    RECORD_STATUS=0
    irstep record -o run.irstep "${@:3}" -- "${COMMAND[@]}" >stdout.txt 2>stderr.txt ||
        RECORD_STATUS=$?
    [ "$RECORD_STATUS" != 125 ] || { cat stderr.txt && return 1; }
}

# same ACTUAL EXPECTED
same() {
    diff <(printf '%s\n' "$2") <(printf '%s\n' "$1")
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || { printf 'no "%s" in:\n%s\n' "$2" "$1" && return 1; }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || { printf '"%s" in:\n%s\n' "$2" "$1" && return 1; }
}
