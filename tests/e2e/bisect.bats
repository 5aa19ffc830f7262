#!/usr/bin/env bats
# bisect finds the step at which a test, or the program's own result, goes wrong.

load helpers
load miscompile
load terminal

setup() {
    isolate
    cp "$ROOT/examples/average.mlir" .
}

teardown() {
    close_terminal
}

# record_sums COUNT PASS: a function of that many equal additions of zero, which PASS removes.
record_sums() {
    {
        echo 'func.func @f(%x: i32) { %zero = arith.constant 0 : i32'
        seq "$1" | sed 's/.*/%v& = arith.addi %x, %zero : i32  vector.print %v& : i32/'
        echo 'return }'
    } >sums.mlir
    irstep record -o run.irstep sums.mlir "$2" >/dev/null
}

# judge CODE: makes ./judge, a test in which $sums is how many additions are left.
judge() {
    # shellcheck disable=SC2016
    printf '#!/usr/bin/env bash\nsums=$(grep -c arith.addi "$1")\necho "$sums" | tee -a tried\n%s\n' "$1" >judge
    chmod +x judge
}

sums_after() {
    irstep show run.irstep "$1" | grep -c arith.addi
}

@test "a test is run about log2(steps) times, and the finding is stored once" {
    record_sums 500 --canonicalize
    judge '((sums > 123))'
    run -0 --separate-stderr irstep bisect --json run.irstep -- ./judge {}
    same "$(sums_after "$(jq .step <<<"$output")")" 123
    (($(wc -l <tried) <= 12))
    judge '((sums > 7))'
    run -0 irstep bisect run.irstep -- ./judge {}
    contains "$output" $'after:  the test exits with 1, and prints:\n        7'
    same "$(sums_after "$(irstep why --json run.irstep | jq .step)")" 7
}

@test "steps that cannot be told, or take too long, give a range" {
    record_sums 40 --canonicalize
    judge '((sums != 22)) || exec sleep 100; ((sums < 19 || sums > 22)) || exit 125; ((sums > 20))'
    run -0 --separate-stderr irstep bisect --json --timeout 1 run.irstep -- ./judge {}
    same "$(jq .step <<<"$output")" null
    same "$(sums_after "$(jq '.range[0]' <<<"$output")") $(sums_after "$(jq '.range[1]' <<<"$output")")" '22 18'
}

@test "a conversion's pending steps are passed over, and listed" {
    irstep record -o run.irstep average.mlir --convert-arith-to-llvm >/dev/null
    run -0 irstep bisect run.irstep -- grep -q arith.divsi {}
    contains "$output" 'error[miscompile]: one of '
    contains "$output" 'pass: convert-arith-to-llvm'
    grep 'step [0-9]*, .* on arith.divsi' <<<"$output"
}

@test "a rewrite that is wrong only until a later one is not blamed" {
    record_sums 16 --cse
    judge '((sums > 3 && (sums > 10 || sums < 6)))'
    run -0 --separate-stderr irstep bisect --json run.irstep -- ./judge {}
    same "$(sums_after "$(jq .step <<<"$output")")" 3
}

@test "both ends are checked first, and bad usage is explained" {
    record_miscompile average.mlir
    run -1 irstep bisect run.irstep -- true {}
    contains "$output" 'is still good'
    run -1 irstep bisect run.irstep -- false {}
    contains "$output" 'the first step, 0, is bad already'
    run -2 irstep bisect run.irstep -- sh -c 'exit 200' {}
    contains "$output" 'status 200'
    run -2 irstep bisect run.irstep -- ./absent {}
    contains "$output" 'cannot run the test'
    run -2 irstep bisect run.irstep -- true
    contains "$output" 'the test needs {}'
    run -2 irstep bisect --timeout soon run.irstep
    contains "$output" "not 'soon'"
    run -2 irstep bisect --good 2 --bad 1 run.irstep
    contains "$output" 'must come before'
    same "$(irstep why --json run.irstep)" ''
}

@test "an interruption ends the test, and says how to go on" {
    record_sums 40 --canonicalize
    # shellcheck disable=SC2016
    judge '((sums == 0 || sums == 40)) || { echo $$ >pid; kill -TERM $PPID; exec sleep 100; }; ((sums))'
    run -143 irstep bisect run.irstep -- ./judge {}
    contains "$output" 'add --good=0 --bad='
    run ! kill -0 "$(cat pid)"
}

@test "with no test it asks, and then runs @main" {
    cat >>average.mlir <<'END'
func.func @main() {
  %a = arith.constant -8 : i32
  %b = arith.constant 1 : i32
  %r = call @average(%a, %b) : (i32, i32) -> i32
  vector.print %r : i32
  return
}
END
    record_miscompile average.mlir cse
    run -2 irstep bisect run.irstep </dev/null
    contains "$output" '--yes allows it'
    run -0 irstep bisect --yes run.irstep
    contains "$output" 'DivideByShifting on arith.divsi changes what @main computes'
    contains "$output" $'before: -3\n        after:  -4'
    run -0 irstep repro --yes run.irstep
    contains "$output" 'confirmed, with'
    contains "$output" 'miscompile by DivideByShifting'
}

@test "--rerun switches off later patterns, but lets a conversion finish" {
    record_miscompile average.mlir convert-to-llvm
    run -0 --separate-stderr irstep bisect --rerun --yes --json run.irstep -- grep -q llvm.sdiv '{stdout}'
    same "$(jq -r .name <<<"$output")" DivideByShifting
    run -0 --separate-stderr irstep bisect --rerun --yes --json run.irstep -- grep -q llvm.sdiv {}
    same "$(jq -r .name <<<"$output")" DivideByShifting
    run -1 irstep bisect --rerun --yes run.irstep -- grep -q arith.divui {}
    contains "$output" 'bad already with the patterns and folds after it switched off'
    contains "$output" 'nor does the test pass with any one pass left out'
}

@test "--rerun leaves out a pass that has no driver, and finds the run of it to blame" {
    divisions first:2 second:4 third:8 >input.mlir
    irstep record -o run.irstep input.mlir --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(func.func(cse,faulty-shift,cse),symbol-dce)' >/dev/null
    run -0 irstep bisect --rerun --yes run.irstep -- grep -q 'divsi .*c4' '{stdout}'
    contains "$output" 'the test passes without faulty-shift'
    same "$(irstep why --json run.irstep | jq .step)" \
        "$(irstep log --json --where 'kind rewrite and symbol second and pass faulty-shift' run.irstep | jq .step)"
}

@test "--rerun says so if the pattern that it blames may only prepare a later pass's fault" {
    cat >input.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %quotient = arith.divsi %x, %four : i32
  return %quotient : i32
}
END
    irstep record -o run.irstep input.mlir --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(canonicalize,faulty-shift)' >/dev/null
    run -0 irstep bisect --rerun --yes run.irstep -- grep -q divsi '{stdout}'
    contains "$output" 'later runs of faulty-shift left out'
    good=$(grep -o -- '--good=[0-9]*' <<<"$output")
    run -0 --separate-stderr irstep bisect --rerun --yes --json "$good" run.irstep -- grep -q divsi '{stdout}'
    same "$(jq -r .name <<<"$output")" faulty-shift
}

@test "--rerun leaves on a greedy pass that the compile needs" {
    cat >>average.mlir <<'END'
func.func @lowered(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
END
    cat >compile <<END
"$MLIR_OPT" average.mlir --load-{dialect,pass}-plugin="$PLUGIN" -o out.mlir \\
    --pass-pipeline='builtin.module(faulty-miscompile,faulty-greedy{patterns=AToB})' &&
    ! grep -q faulty.a out.mlir
END
    irstep record -o run.irstep -- bash compile
    run -0 irstep bisect --rerun --yes run.irstep -- grep -q arith.divsi out.mlir
    contains "$output" 'so they stayed on: faulty-greedy'
    contains "$output" 'DivideByShifting on arith.divsi makes the test fail'
}

@test "a recording of format 1 takes the finding, and keeps its format" {
    cp "$ROOT/tests/formats/v1.irstep" old.irstep
    chmod u+w old.irstep
    irstep show old.irstep 0 >first.mlir
    run -0 irstep bisect old.irstep -- cmp -s first.mlir {}
    contains "$(irstep findings old.irstep)" miscompile
    same "$(sqlite3 old.irstep 'PRAGMA user_version')" 1
}

@test "at the prompt it lands on the step, where the screen shows the finding" {
    miscompile_flags cse
    open_screen 100x40 average.mlir "${FLAGS[@]}"
    enter bisect
    wait_for "'continue' runs on"
    keys c
    wait_for 'exit'
    enter 'bisect --yes'
    wait_for 'before: -1 : i32'
    keys q
    wait_for '1 finding'
    shows 'pattern DivideByShifting on arith.divsi'
}
