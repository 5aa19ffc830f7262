#!/usr/bin/env bats
# fuzz finds faults that no seed shows, and writes a test for each.

load helpers
load lit

setup() {
    isolate
}

# fuzz SEED-FILE FOLDER [OPTION...]: it ends by its count of mutants, and not by the clock.
fuzz() {
    irstep fuzz --yes --json --suite-passes --time=1000 --reduce-time=100 --subst "%plugin=$PLUGIN" \
        -o "$2" "${@:3}" "$INPUTS/seeds/$1.mlir"
}

# healthy: a suite in ./tests with nothing to find in a few mutants.
healthy() {
    mkdir tests
    cat >tests/a.mlir <<'END'
// RUN: mlir-opt %s --cse --symbol-dce | FileCheck %s
func.func @f(%x: i32, %v: vector<4xf32>) -> (i32, vector<4xf32>) {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %x, %x : i32
  %2 = arith.mulf %v, %v : vector<4xf32>
  return %1, %2 : i32, vector<4xf32>
}
END
}

# bats test_tags=once
@test "a planted fault of each kind is found, and its test fails until it is fixed" {
    irstep check --repeat=2 --strict --subst "%plugin=$PLUGIN" --run 1 "$INPUTS/seeds/latent.mlir"
    run --separate-stderr fuzz latent found --mutants=1500
    same "$status" 1
    same "$(jq -r '[.rank, .culprit] | join(" ")' <<<"$output")" "1 crash CrashOnEmpty
2 invalid-ir WidenBytes
3 loop RemakeNegative
4 nondeterminism SortDoublesByAddress
5 unparsable MisprintDynamic
6 api-misuse ChangeTwinsAndDecline"
    same "$(jq -r '.tests[]' <<<"$output" | uniq)" "$INPUTS/seeds/latent.mlir"
    same "$(jq -sc 'map(.absurd) | unique' <<<"$output")" '[false]'
    for file in $(jq -r .file <<<"$output"); do
        cp "$file" test.mlir
        [ "$(grep -c '^ *[%a-z].*faulty\.' test.mlir)" -le 3 ]
        FAULTY_LATENT_FIXED=1 lit
        [[ $file == found/loop-* ]] || run ! lit
    done
}

# bats test_tags=once
@test "a planted miscompile is found by running the program" {
    irstep check --execute --subst "%plugin=$PLUGIN" --run 1 "$INPUTS/seeds/divide.mlir"
    run --separate-stderr fuzz divide found --mutants=400
    same "$status" 1
    same "$(jq -r 'select(.rank == 1) | .culprit' <<<"$output")" 'miscompile DivideByShifting'
    cp found/miscompile-DivideByShifting-*.mlir test.mlir
    run -1 lit
    contains "$output" 'error[miscompile]: DivideByShifting'
    sed -i -E '1s/faulty-miscompile(\{[^}]*\})?/faulty-miscompile{fixed=true}/' test.mlir
    lit
}

@test "a seed decides the mutants, whatever the number of jobs, and a resumed campaign goes on" {
    healthy
    for folder in 'one --seed=7 -j1' 'two --seed=7 -j2' 'other --seed=8'; do
        # shellcheck disable=SC2086
        irstep fuzz --yes --suite-passes --mutants=100 -o $folder tests
    done
    grep -q '"ir"' one/state/seed-7.jsonl
    cmp one/state/seed-7.jsonl two/state/seed-7.jsonl
    run ! cmp -s one/state/seed-7.jsonl other/state/seed-8.jsonl

    printf '{"features":[1], "ir": "cut sho' >>one/state/seed-7.jsonl
    run -0 irstep fuzz --yes --suite-passes --mutants=1 --seed=7 -o one tests
    [[ $output =~ ([0-9]+)\ kept ]]
    [ "${BASH_REMATCH[1]}" -ge "$(grep -c '"ir"' two/state/seed-7.jsonl)" ]
}

# bats test_tags=once
@test "GNU parallel runs campaigns with different seeds, and their folders merge" {
    mkdir tests
    sed '/^func.func @counted/,$d; /faulty.use/d' "$INPUTS/seeds/latent.mlir" >tests/a.mlir
    local options=(--yes --json --suite-passes --subst "%plugin=$PLUGIN")
    HOME=$PWD run parallel -q -j2 "$IRSTEP" fuzz "${options[@]}" -j1 --mutants=200 --seed={} -o found-{} tests ::: 1 2
    same "$status" 2
    rm found-1/crash-*.mlir found-1/state/crash-*.json
    mkdir all
    cp -r found-1/. found-2/. all
    run -1 --separate-stderr irstep fuzz "${options[@]}" --time=0 -o all tests
    same "$(jq -r .culprit <<<"$output")" $'crash CrashOnEmpty\ninvalid-ir WidenBytes'
    # shellcheck disable=SC2154
    contains "$stderr" '2 in the folder, 0 new'

    # What the log suspects and no test shows yet, as after Ctrl-C, is reduced now.
    run -1 irstep fuzz "${options[@]}" --time=0 -o found-1 tests
    contains "$output" '2 in the folder, 1 new'
}

@test "it writes only into its folder, and stops at its limit on disk" {
    healthy
    mkdir home tmp found
    head -c 2000000 /dev/urandom >found/large
    HOME=$PWD/home TMPDIR=$PWD/tmp run -125 irstep fuzz --yes --disk=1 -o found tests
    contains "$output" 'grown past --disk'
    rm found/large
    HOME=$PWD/home TMPDIR=$PWD/tmp strace -f -qq -o trace -e trace=mkdir,mkdirat,creat,openat -e signal=none \
        -E ASAN_OPTIONS=detect_leaks=0 "$IRSTEP" fuzz --yes --suite-passes --mutants=20 -o found tests
    same "$(grep -E 'mkdir(at)?\(|O_CREAT' trace | grep -vE '"(/dev/null|found|'"$PWD"'/found)')" ''
    same "$(find found tests -type f | sort | xargs)" 'found/state/seed-1.jsonl tests/a.mlir'
}

@test "it asks before it runs anything, and says why a suite is of no use" {
    healthy
    run -125 irstep fuzz -o found tests
    contains "$output" '--yes would allow it'
    [ ! -e found ]
    run -125 irstep fuzz --yes tests
    contains "$output" 'with -o'
    run -125 irstep fuzz --yes -o found absent
    contains "$output" 'absent: No such file'
    printf '// RUN: mlir-opt %%s\nnonsense\n' >tests/a.mlir
    run -125 irstep fuzz --yes -o found tests
    contains "$output" 'no test gave a seed'
    printf '// RUN: absent-opt %%s --cse\n' >tests/a.mlir
    run -125 irstep fuzz --yes -o found tests
    contains "$output" "cannot find 'absent-opt'"
}

@test "a body that an op's syntax hides is left as it is" {
    mkdir tests
    cat >tests/a.mlir <<'END'
// RUN: mlir-opt %s --canonicalize --linalg-generalize-named-ops
func.func @f(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, f32) {
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %1 = math.sqrt %x : f32
  return %0, %1 : tensor<4xf32>, f32
}
END
    run irstep fuzz --yes --suite-passes --mutants=200 -o found tests
    jq -r 'select(.features).ir' found/state/seed-1.jsonl >kept.mlir
    same "$(grep -A2 '"linalg.exp"' kept.mlir | grep -o '"math\.[a-z]*"\|"arith\.[a-z]*"' | sort -u)" '"math.exp"'
}
