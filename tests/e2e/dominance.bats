#!/usr/bin/env bats
# Our dominance analysis against MLIR's verifier, on random nests of control-flow graphs.

load helpers
load patched

setup() {
    isolate
    "$BUILD/random-cfg" generate 1 1000 >random.mlir
    COMMAND=("$MLIR_OPT" random.mlir --allow-unregistered-dialect --split-input-file)
    run -1 --separate-stderr "${COMMAND[@]}"
    # shellcheck disable=SC2154
    printf '%s\n' "$stderr" >verifier.txt
    run -1 irstep record -o run.irstep -- "${COMMAND[@]}"
}

# bats test_tags=once
@test "we find a violation in just those random inputs that the verifier rejects" {
    sed -n -e 's/^case:\([0-9]*\):1: error: operand #0 does not dominate.*/\1 dominance/p' \
        -e 's/^case:\([0-9]*\):1: error: .* defined outside the region/\1 other/p' \
        verifier.txt >expected.txt
    [ "$(wc -l <expected.txt)" = "$(grep -c ': error: ' verifier.txt)" ]
    [ "$(wc -l <expected.txt)" -gt 300 ]
    [ "$(wc -l <expected.txt)" -lt 700 ]
    same "$("$BUILD/random-cfg" judge run.irstep)" "$(cat expected.txt)"
}

# bats test_tags=once
@test "our note on the definition is the verifier's, in each of its nine forms" {
    grep -o 'operand defined .*' verifier.txt >expected.txt
    [ "$(tr -d '0-9' <expected.txt | sort -u | wc -l)" = 9 ]
    irstep why --json run.irstep | jq -r '.notes[].message' >notes.txt
    same "$(grep '^operand defined ' notes.txt)" "$(cat expected.txt)"
}
