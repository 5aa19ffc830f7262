# What the tests of miscompiles share.
# shellcheck shell=bash

# miscompile_flags [PASSES]: sets FLAGS to run the faulty patterns, and then PASSES.
miscompile_flags() {
    FLAGS=("--load-pass-plugin=$PLUGIN" "--pass-pipeline=builtin.module(faulty-miscompile${1:+,$1})")
}

# record_miscompile FILE [PASSES]: into run.irstep.
record_miscompile() {
    miscompile_flags "${2:-}"
    irstep record -o run.irstep "$1" "${FLAGS[@]}" >/dev/null
}

# execute [PASSES [OPTION...]]: check --execute on the program that standard input has.
execute() {
    cat >input.mlir
    miscompile_flags "${1:-}"
    irstep check --execute "${@:2}" input.mlir "${FLAGS[@]}"
}
