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

# execute_with PASSES [OPTION...]: the same for just those passes, and with the faulty dialect.
execute_with() {
    cat >input.mlir
    irstep check --execute "${@:2}" input.mlir "--load-pass-plugin=$PLUGIN" \
        "--load-dialect-plugin=$PLUGIN" "--pass-pipeline=builtin.module($1)"
}

# execute_change [OPTION...]: the same for a compile that turns each {{OLD|NEW}} from OLD into NEW.
execute_change() {
    local text either='\{\{([^|]*)\|([^}]*)\}\}'
    text=$(cat)
    sed -E "s/$either/\2/g" <<<"$text" >after.mlir
    sed -E "s/$either/\1/g" <<<"$text" | execute_with 'faulty-become{file=after.mlir}' "$@"
}

# differing: the functions that the findings of run.irstep name, sorted.
differing() {
    irstep findings --json run.irstep | jq -r '.facts | .function, .others[]?.function' | sort | xargs
}
