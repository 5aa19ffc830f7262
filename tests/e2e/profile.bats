#!/usr/bin/env bats
# irstep profile and irstep remarks.

load helpers
load terminal

setup() {
    isolate
    cat >in.mlir <<'END'
func.func @f(%x: i32, %go: i1) -> i32 {
  %0 = faulty.a %x : (i32) -> i32
  scf.if %go {
    %1 = faulty.a %x {pad = 300} : (i32) -> i32
  }
  %2 = faulty.b %0 : (i32) -> i32
  return %2 : i32
}
END
}

teardown() {
    close_terminal
}

# run_passes PIPELINE [FLAG...]
run_passes() {
    irstep record -o run.irstep -- "$MLIR_OPT" --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN" in.mlir --pass-pipeline="builtin.module($1)" "${@:2}" \
        >stdout.txt 2>stderr.txt
}

# rows BY FILTER
rows() {
    irstep profile --json --by "$1" run.irstep | jq -sc "$2"
}

@test "a line that grew is put down to the pattern that grew it" {
    cat >in.mlir <<'END'
func.func @f(%v: vector<8x8xf32>) -> vector<8x8xf32> {
  %s = arith.addf %v, %v : vector<8x8xf32>
  %t = vector.transpose %s, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %t : vector<8x8xf32>
}
END
    run_passes 'convert-vector-to-llvm,convert-to-llvm'
    same "$(rows line 'max_by(.ops_added) | [.name, (.causes[0] |
        (.name | test("Transpose")), .passes, .ops_added > 100)]')" \
        '["in.mlir:3",true,["convert-vector-to-llvm"],true]'
    local grown
    grown=$(irstep passes --json run.irstep | jq -s 'last.ops_after - first.ops_before')
    same "$(rows pass 'map(.ops_added) | add')" "$grown"
    same "$(rows rule 'map(.ops_added) | add')" "$grown"
    # The module has no line.
    same "$(rows line 'map(.ops_left) | add + 1')" "$(irstep passes --json run.irstep | jq -s last.ops_after)"
    contains "$(irstep profile run.irstep)" '| %t = vector.transpose'
}

@test "a line keeps the most ops that it had, when the op around them is erased" {
    sed -i 's/scf.if %go/%no = arith.constant false\n  scf.if %no/' in.mlir
    run_passes 'faulty-pass{action=Pad},canonicalize'
    same "$(rows line 'max_by(.ops_added) | [.name, .ops_added, .ops_left, .causes[0].name]')" \
        '["in.mlir:5",301,0,"faulty-pass"]'
    same "$(rows pass 'map([.name, .ops_added]) | sort')" '[["canonicalize",-304],["faulty-pass",300]]'
}

@test "what was rolled back added nothing" {
    record_input legalize-rolled-back
    same "$(rows rule 'map(select(.rolled_back > 0)) | [length > 0, all(.ops_added == 0)]')" '[true,true]'
}

@test "--top keeps the slowest and the largest of each kind" {
    run_passes 'faulty-pass{action=Pad},cse,canonicalize,symbol-dce'
    same "$(irstep profile --json --top 1 run.irstep | jq -sc '[(group_by(.by) | all(length <= 2)),
        any(.by == "line" and .ops_added == 301)]')" '[true,true]'
    contains "$(irstep profile --top 1 run.irstep line)" '+300    by pass faulty-pass'
}

@test "a pass that runs others has their time, and its own without it" {
    sed -i '1s/{$/attributes {passes = "faulty-walk{patterns=AToB},cse"} {/' in.mlir
    run_passes 'func.func(faulty-pass{action=RunOwnPipeline})'
    same "$(rows pass '(map(.own_nanoseconds) | add) ==
        (.[] | select(.name == "faulty-pass").nanoseconds)')" true
}

# Both clocks time the same half second, so a busy machine slows them alike.
@test "a slow pass with no steps has MLIR's time for it, and names its hot function" {
    run_passes 'cse,faulty-pass{action=Analyze}' --mlir-timing --mlir-disable-threading
    local seconds
    seconds=$(awk '/PlainPass/ {print $1}' stderr.txt)
    same "$(rows pass "first | [.name, (.nanoseconds / 1e9 / $seconds - 1 | fabs < 0.2),
        .functions[0].name]")" '["faulty-pass",true,"faulty::analyzeSlowly"]'
    contains "$(irstep profile run.irstep)" 'samples in faulty::analyzeSlowly'
    same "$(irstep passes --json --sort time run.irstep | jq -r .name | xargs)" 'faulty-pass cse'
    irstep scrub -o public.irstep run.irstep
    same "$(irstep profile --json --by pass public.irstep)" "$(irstep profile --json --by pass run.irstep)"
}

@test "a program that runs after the passes has its time" {
    cp "$(command -v bash)" assembler
    # shellcheck disable=SC2016
    irstep record -o run.irstep -- sh -c '"$0" "$1" --cse >/dev/null &&
        ./assembler -c "for ((i = 0; i < 200000; i++)); do :; done"; true' \
        "$MLIR_OPT" "$ROOT/examples/tour.mlir"
    same "$(rows outside 'map(select(.name == "assembler") | [.work, .nanoseconds > 0])')" '[["own",true]]'
}

@test "an older recording has a profile of its steps" {
    cp "$ROOT/tests/formats/v2.irstep" run.irstep
    same "$(rows pass 'all(.partly_timed) and any(.nanoseconds > 0)')" true
    contains "$(irstep profile run.irstep)" 'the time outside them is not known'
}

@test "warnings are listed by pass and line, at their step, and in whynot" {
    run_passes 'cse,func.func(faulty-pass{action=Remark})'
    same "$(irstep remarks --json run.irstep | jq -c '[.step, .passes, .severity, .message,
        .location.line, .notes[0].message]')" "$(printf \
        '[2,["faulty-pass"],"warning","this op is slow",%s,"align its operand"]\n' 2 4)"
    contains "$(irstep remarks run.irstep)" $'faulty-pass\n  in.mlir:2:8\n  | %0 = faulty.a'
    contains "$(irstep log run.irstep)" '^ warning: this op is slow'
    same "$(irstep remarks --json run.irstep scf.if | jq .location.line)" 4
    same "$(irstep remarks --json run.irstep faulty.a | jq .location.line | xargs)" '2 4'
    same "$(irstep remarks --json run.irstep in.mlir:2 | jq .location.line)" 2
    same "$(irstep whynot --json run.irstep scf.if | jq -c 'select(.result != "facts") | [.result, .location.line]')" '["remark",4]'
    contains "$(irstep whynot run.irstep scf.if)" 'warning at step 2: this op is slow'
    lacks "$(irstep whynot run.irstep faulty.b)" 'slow'
}

@test "an error is no remark" {
    record_input pass-fails-with-error
    same "$(irstep remarks --json run.irstep)" ''
    contains "$(irstep remarks run.irstep)" 'no remark'
}

@test "a remark of MLIR's engine is listed once, however the compiler writes it" {
    "$MLIR_OPT" --help | grep -q -- --remarks-filter || skip 'this MLIR has no remark engine'
    local flags
    for flags in --remark-format=emitRemark --remark-format=yaml --remark-policy=final; do
        run_passes 'faulty-pass{action=Remark}' --remarks-filter=Faulty "$flags"
        same "$(irstep remarks --json run.irstep | jq -c 'select(.severity == "remark") |
            [.passes, .location.line, (.message | test("Missed.*Widen.*not aligned"))]')" \
            "$(printf '[["faulty-pass"],%s,true]\n' 2 4)"
    done
    grep -q Widen mlir-remarks.yaml
}

@test "on the screen, a row of the profile or a remark leads to its step" {
    run_passes 'cse,faulty-pass{action=Remark}'
    open_screen 120x40 replay run.irstep
    enter profile
    wait_for 'Slowest passes'
    enter remarks
    wait_for 'warning at step 2'
    keys Enter
    wait_for '! warning: this op is slow'
}
