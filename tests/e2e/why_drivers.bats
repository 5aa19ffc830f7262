#!/usr/bin/env bats
# api-misuse, legalization, live-use, loop, no-convergence and crash.
# shellcheck disable=SC2016

load helpers
load patched
load findings

setup() {
    isolate
}

# misuse INPUT PATTERN DEED [OPTION...]
misuse() {
    explain "$1" "${@:4}"
    found "warning api-misuse pattern $2 faulty.a"
    says "$2 $3"
}

@test "each misuse of the pattern API is a warning on its pattern" {
    explain misuse-success-no-change
    found "warning api-misuse pattern SuccessWithoutChange faulty.a" \
        "warning no-convergence - - builtin.module"
    says "returned success, but did not change" "it happens 9 more times"
    misuse misuse-failure-after-change FailureAfterChange "returned failure, but changed"
    misuse misuse-silent-root-change SilentRootChange "changed an op behind"
    misuse misuse-silent-far-change SilentFarChange "changed an op behind" --check=full
    misuse misuse-silent-replace-uses SilentReplaceUses "changed an op behind"
    misuse misuse-silent-create SilentCreate "created an op behind" --check=full
    misuse misuse-silent-erase SilentErase "erased an op behind" --check=full
    if has_assertions; then
        asserted misuse-scope-erased "pattern EraseScope faulty.a" "scope region must not be erased"
    else
        misuse misuse-scope-erased EraseScope "erased the region"
    fi
}

@test "misuse that cannot be pinned gives a range and suggests full checks" {
    explain misuse-silent-far-change --check=incremental
    found "warning api-misuse - - faulty.use"
    says "--check=full" "SilentFarChange"
    same "$(field '.range')" "[1,2]"
}

@test "legalization tells no pattern from declined patterns" {
    explain legalize-no-pattern
    found "error legalization - - faulty.a"
    says "there is no pattern for it" "marks this op illegal"
    explain legalize-all-declined
    says "all 2 patterns declined" "NeedsVector declined: result is not a vector" \
        "NeedsLayout declined: op has no layout attribute"
    explain legalize-full-unknown-op
    found "error legalization - - faulty.checked"
    says "a full conversion"
}

@test "legalization shows the tree of patterns that were rolled back" {
    explain legalize-rolled-back
    found "error legalization pattern AToB faulty.a"
    says "AToB applied, but led to faulty.c, which is illegal" \
        "  BToC applied at step 2 and was rolled back" "    there is no pattern for faulty.c"
    explain legalize-cycle
    says "AToB applied, but led to faulty.a" "may not run on its own results"
}

@test "a conversion that may not roll back gets the tree beside its crash" {
    explain legalize-no-rollback
    [ "$RECORD_STATUS" != 1 ] || skip "this MLIR always rolls back"
    same "$(field .kind | xargs)" "legalization crash"
    says "there is no pattern for faulty.b"
}

@test "an erased op names its pattern and each live user with the result number" {
    explain live-erased-op
    found "error live-use pattern EraseWithUsers faulty.a"
    same "$(grep -o 'live user: .*' <<<"$TEXT")" \
        "live user: operand #0 of faulty.use is %high, result #1 of faulty.a
live user: operand #0 of faulty.use is %low, result #0 of faulty.a
live user: operand #1 of faulty.use is %high, result #1 of faulty.a"
}

@test "unresolved casts are all listed, under the ops that keep them" {
    explain live-unresolved-casts
    found "error live-use - - faulty.use"
    says "no source materialization from i32 to i16, which operand #0 of faulty.use needs" \
        addSourceMaterialization "faulty.legal that gives the value is from $ROOT/"
    same "$(grep -c 'MLIR failed here' <<<"$TEXT") $(field '[.facts.casts[] | select(.failed)] | length')" "1 1"
    same "$(grep -oE 'keeps [0-9] casts? alive|caused by step [0-9]' <<<"$TEXT" | paste -sd,)" \
        "keeps 2 casts alive,caused by step 1,caused by step 2,keeps 1 cast alive,caused by step 3"
}

@test "a missing target materialization is told from a source one" {
    echo 'func.func @f(%x: i16) { faulty.a %x : (i16) -> () return }' >in.mlir
    explain_file in.mlir 'faulty-convert{patterns=AToLegal}'
    says "no target materialization from i16 to i32, which operand #0 of faulty.legal needs"
    same "$(field '[.facts.materialization, .facts.unconverted_operand]')" '["target",null]'
}

@test "an operand that is taken from the op and not from the adaptor is named" {
    cat >in.mlir <<'END'
func.func @f() {
  %x = faulty.a : () -> i16
  faulty.a %x, %x : (i16, i16) -> ()
  return
}
END
    explain_file in.mlir 'faulty-convert{patterns=OldOperand}'
    found "error live-use pattern OldOperand faulty.a"
    says "not of the adaptor" "operand #1 of this faulty.legal is %x : i16" "the adaptor has %0 : i32"
    contains "$(field .cxx.file)" conversion.cpp
    same "$(field .facts.unconverted_operand)" 1
    explain_file in.mlir 'faulty-convert{patterns=OldOperandFixed}'
    same "$RECORD_STATUS $SUMMARY" "0 "
    echo 'func.func @f(%x: i16) { faulty.a %x : (i16) -> () return }' >in.mlir
    explain_file in.mlir 'faulty-convert{patterns=OldOperandInB}'
    same "$(field '[.kind, .facts.unconverted_operand]')" '["legalization",0]'
    explain_file in.mlir 'faulty-convert{patterns=OldOperandInB functions=true}'
    says "the adaptor has %arg0 : i32"
    explain_file in.mlir 'faulty-convert{patterns=AToB}'
    same "$(field '[.kind, .facts.unconverted_operand]')" '["legalization",null]'
}

@test "a misuse, an erased op and a loop have their lines of C++" {
    local input
    for input in misuse-failure-after-change live-erased-op loop-two-patterns; do
        explain "$input"
        says "at $ROOT/tests/compilers/plugin/"
    done
}

@test "a pattern that makes no call is placed by its bare setter, or else by its start" {
    explain_file "$INPUTS/misuse-silent-root-change.mlir" 'faulty-greedy{patterns=BareSetter}'
    local line
    line=$(grep -n 'op->setAttr("seen", UnitAttr' "$ROOT/tests/compilers/plugin/rewrites.cpp" | cut -d: -f1)
    same "$(field '[.cxx_kind, .cxx.line]')" "[\"setter\",$line]"
    says "only bare setter is at $ROOT/tests/compilers/plugin/rewrites.cpp:$line"
    same "$(irstep log --json --where "line rewrites.cpp:$line" run.irstep | jq -sc 'map(.step)')" "[$(field .step)]"
    same "$(irstep diff --json run.irstep "$(field .step)" | jq .cxx.line)" "$line"
    explain misuse-silent-root-change
    says "the pattern starts at " NamedPattern::matchAndRewrite
    explain_file "$INPUTS/legalize-rolled-back.mlir" 'faulty-convert{patterns=NeedsVector}'
    says "the pattern starts at " NamedConversion::matchAndRewrite
}

# loops INPUT PART...
loops() {
    explain "$1"
    same "$RECORD_STATUS $(field 'select(.severity == "error").kind')" '124 "loop"'
    says "${@:2}"
}

@test "a loop is stopped, and one cycle of it is shown" {
    loops loop-two-patterns "repeats AToB on faulty.a, BToA on faulty.b" "a cycle of 2 steps" \
        "as it found it" "= faulty.b %x"
    loops loop-in-place "repeats TouchForever on faulty.a"
    loops loop-attribute "repeats CountForever on faulty.a" "changes only types or attributes"
    loops loop-fold "repeats fold of faulty.fold"
    loops loop-growing "each cycle adds 1 op"
    loops loop-conversion "RecurseForever" "recurses"
    loops loop-across-calls "ToggleNeighbour" "keeps calling it"
}

@test "a cycle across iterations is a loop if nothing caps them" {
    explain_file "$INPUTS/loop-across-iterations.mlir" \
        'faulty-greedy{patterns=ToggleNeighbour max-iterations=-1}'
    same "$RECORD_STATUS $(field .kind)" '124 "loop"'
    explain_file "$INPUTS/loop-across-iterations.mlir" \
        'faulty-greedy{patterns=ToggleNeighbour max-iterations=5000}'
    same "$RECORD_STATUS $(field '[.severity, .kind]')" '0 ["warning","no-convergence"]'
}

# bats test_tags=once
@test "growth with a counter is stopped only if the counter nears nothing" {
    loops loop-growing-constants "GrowWithConstants" "--keep-loops"
    sed 's/bound = 2000/bound = 140000/' "$INPUTS/long-count-up.mlir" >up.mlir
    explain_file up.mlir 'faulty-greedy{patterns=CountUp}'
    same "$RECORD_STATUS $SUMMARY" "0 "
    sed 's/n = 3000/n = 140000/' "$INPUTS/long-peel-down.mlir" >down.mlir
    explain_file down.mlir 'faulty-greedy{patterns=PeelDown}'
    same "$RECORD_STATUS $SUMMARY" "0 "
}

@test "one rewrite of many like ops is no loop" {
    { echo 'func.func @main() {' && yes 'faulty.a : () -> ()' | head -n 9000 && echo 'return }'; } >many.mlir
    explain_file many.mlir 'faulty-greedy{patterns=AToB}'
    same "$RECORD_STATUS $SUMMARY" "0 "
}

@test "--keep-loops lets a loop run on to the step limit, and still reports it" {
    explain loop-two-patterns --keep-loops --max-steps=5000
    same "$RECORD_STATUS $(irstep log --json run.irstep | tail -n 1 | jq .step)" "124 5000"
    says "never ends"
}

@test "the step limit is reported as that, not as a cycle" {
    explain long-count-down --max-steps=50
    same "$(field .message)" '"the run was stopped at its limit of 50 steps"'
}

@test "the iteration cap tells a cycle from progress" {
    explain loop-across-iterations
    found "error no-convergence - - builtin.module"
    says "cap of 10 iterations in a cycle of ToggleNeighbour" "more iterations will not help"
    explain cap-still-progressing
    found "error no-convergence - - builtin.module"
    says "cap of 4 iterations while it was still making progress"
}

@test "a single sweep whose result is ignored is no finding" {
    explain_file "$INPUTS/cap-still-progressing.mlir" \
        'faulty-greedy{patterns=SpreadUpward max-iterations=1}'
    same "$SUMMARY" ""
}

@test "an assertion gives its text, its line, the pattern and the op, wherever stderr goes" {
    local source=$ROOT/tests/compilers/plugin/rewrites.cpp line
    command_of crash-assertion
    run ! irstep record -o run.irstep -- sh -c '"$@" 2>/dev/null' - "${COMMAND[@]}"
    read_findings
    found "error crash pattern Assert faulty.a"
    line=$(grep -n 'needs two operands' "$source" | cut -d: -f1)
    says 'in Assert: the assertion `fixed && "faulty.a needs two operands"` failed at ' \
        "rewrites.cpp:$line" "failAssertion(" "= faulty.a %x"
    contains "$(irstep show run.irstep last)" '%made = faulty.a %x'
    explain crash-unreachable
    found "error crash pattern Unreachable faulty.a"
    line=$(grep -n 'unknown kind of' "$source" | cut -d: -f1)
    says 'it reached llvm_unreachable("unknown kind of faulty.a") at ' "rewrites.cpp:$line"
    contains "$(cat stderr.txt)" 'UNREACHABLE executed'
}

@test "a crash names what was running, its op and the backtrace" {
    explain crash-segfault
    found "error crash pattern Segfault faulty.a"
    says "died by SIGSEGV in Segfault" "= faulty.a %x" "its backtrace:"
    explain crash-abort
    says "died by SIGABRT in Abort"
    explain crash-fatal-error
    says "LLVM ERROR: faulty.a has no lowering"
    explain crash-in-fold
    found "error crash fold  faulty.fold"
    explain crash-in-conversion
    found "error crash pattern Segfault faulty.a"
    explain crash-in-pass
    found "error crash pass faulty-pass faulty.a"
}

@test "whichever cast MLIR fails on, the finding is about the op that keeps them" {
    cat >in.mlir <<'END'
func.func @f(%n: index, %start: i64) -> i64 {
  %sum = scf.for %i = %n to %n step %n iter_args(%so_far = %start) -> i64 {
    %next = arith.addi %so_far, %start : i64
    scf.yield %next : i64
  }
  return %sum : i64
}
END
    for _ in 1 2 3 4 5 6; do
        run -1 --separate-stderr irstep check --json in.mlir --arith-emulate-wide-int=widest-int-supported=32
        same "$(jq -r '[.kind, .op] | join(" ")' <<<"$output")" 'live-use scf.for'
    done
}
