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

# divisions NAME:DIVISOR...: prints a function for each, which divides its argument.
divisions() {
    local each
    for each; do
        printf 'func.func @%s(%%x: i32) -> i32 {\n%%0 = arith.constant %s : i32\n' "${each%:*}" "${each#*:}"
        printf '%%1 = arith.divsi %%x, %%0 : i32\nreturn %%1 : i32\n}\n'
    done
}

# execute [PASSES [OPTION...]]: check --execute on the program that standard input has.
execute() {
    cat >input.mlir
    miscompile_flags "${1:-}"
    irstep check --execute "${@:2}" input.mlir "${FLAGS[@]}"
}
