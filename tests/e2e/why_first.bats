#!/usr/bin/env bats
# What is a finding, which one comes first, and the facts that each has.

load helpers
load patched
load findings
load terminal

setup() {
    isolate
}

teardown() {
    close_terminal
}

# The first conversion leaves %0 below its user. The second mends that if it has SinkB.
write_chain() {
    cat >in.mlir <<'END'
func.func @main(%x: i32, %y: i32) -> i32 {
  %a = faulty.a %x : (i32) -> i32
  %b = faulty.b %y, %a : (i32, i32) -> i32
  return %b : i32
}
END
}

convert_twice() {
    write_chain
    explain_file in.mlir "faulty-convert{first=UseBeforeDef $1}"
}

@test "IR that is invalid between two conversions of a pass is mid-pass" {
    convert_twice patterns=SinkB
    found
    contains "$(irstep log run.irstep)" "commit  [mid-pass]"
    same "$(irstep log --json run.irstep | jq -c 'select(.mid_pass) | .verdict' | uniq)" '"invalid"'
    contains "$(irstep replay --batch -ex continue run.irstep)" "last step"
    run -0 irstep --batch -o run.irstep -ex continue in.mlir --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN" \
        --pass-pipeline='builtin.module(faulty-convert{first=UseBeforeDef patterns=SinkB})'
    contains "$output" "last step"
}

@test "the screen calls it mid-pass, and marks no error" {
    convert_twice patterns=SinkB
    open_screen 120x30 replay run.irstep
    type_line ":goto 2"
    wait_for "mid-pass  replay"
    contains "$(screen)" "mid-pass: operand #1 does not dominate this use"
    lacks "$(screen)" "✗"
    type_line ":goto 3"
    wait_for "pending  replay"
    lacks "$(screen)" "✗"
    contains "$(irstep diff run.irstep 2)" ": mid-pass: operand #1 does not dominate"
}

@test "mid-pass IR is not blamed for a failure or a crash that comes before it could heal" {
    convert_twice ""
    found "error legalization - - faulty.b"
    lacks "$TEXT" "dominate"
    contains "$(irstep replay --batch -ex continue run.irstep)" "the compiler reported an error"
    convert_twice patterns=SegfaultOnB
    found "error crash pattern SegfaultOnB faulty.b"
    says "the IR was mid-pass"
    same "$(field .facts.signal)" '"SIGSEGV"'
}

@test "what the second conversion does not mend is an error" {
    convert_twice patterns=BToLegal
    contains "$SUMMARY" "error invalid-ir pattern"
    contains "$(irstep log run.irstep | tail -n 2)" "[invalid]"
    contains "$(irstep replay --batch -ex continue run.irstep)" "stopped: the IR is invalid"
}

@test "what ended the compile comes first, then earlier invalid IR, then warnings" {
    write_chain
    explain_file in.mlir 'faulty-greedy{patterns=FailureAfterChange},
        faulty-greedy{patterns=UseBeforeDef}, faulty-convert' --verify-each=0
    same "$(cut -d' ' -f1,2 <<<"$SUMMARY" | paste -sd,)" \
        "error legalization,error invalid-ir,warning api-misuse"
    says "the IR was already invalid since step"
    contains "$(irstep findings run.irstep | head -n 1)" legalization
    same "$(irstep log run.irstep | grep -c '\^ \(error\|warning\)')" 3
}

@test "a pattern's own error leads, once, and the driver's cap is a warning" {
    write_chain
    explain_file in.mlir 'faulty-greedy{patterns=RefuseAfterChange must-converge=true}'
    contains "$(head -n 1 <<<"$TEXT")" "faulty.a has no size"
    same "$(field 'select(.severity == "error") | [.kind, .facts.diagnostic, (.notes | length)]')" \
        '["pass-failure","faulty.a has no size",2]'
    contains "$SUMMARY" "warning no-convergence"
}

@test "a failure that a test expects many times is given once" {
    for part in 1 2 3; do
        printf '%s\n' "func.func @f$part() {" '// expected-error @+1 {{failed to legalize}}' \
            'faulty.a : () -> ()' return '}' '// -----'
    done >in.mlir
    explain_file in.mlir faulty-convert --split-input-file --verify-diagnostics
    same "$(field '[.severity, .facts.count]')" '["warning",3]'
}

@test "a Python host's last words are its exception, at the user's line" {
    cat >host.py <<END
import subprocess
subprocess.run(["$MLIR_OPT", "--cse"], input=b"module {}")
def build():
    try:
        {}["shape"]
    except KeyError as error:
        raise ValueError("at 2:8:\n    x[33]\n\u201crange\u201d must be a power of 2") from error
build()
END
    run -1 irstep record -o run.irstep -- python3 host.py
    read_findings
    same "$(field '[.facts.exception, .location.line]')" \
        '["ValueError: at 2:8: “range” must be a power of 2",7]'
    lacks "$TEXT" Traceback
    lacks "$(irstep findings run.irstep)" "step -1"
}

@test "a fold that never ends is stopped without a timeout" {
    explain loop-fold-in-conversion
    same "$(field '[.kind, .op, .location.line, .facts.rules[0].kind]')" \
        '["loop","faulty.fold",4,"fold"]'
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'state'")" stopped
}

@test "an op that stays unconverted names the patterns that declined it in earlier passes" {
    explain_file "$INPUTS/legalize-no-pattern.mlir" 'faulty-greedy{patterns=CountDown}, faulty-convert'
    says "in faulty-greedy, CountDown declined: reached zero"
    same "$(field '.facts | [.outcome, .declined_earlier[0].pattern]')" '["no-pattern","CountDown"]'
}

@test "each kind of finding has its facts" {
    explain legalize-rolled-back
    same "$(field '[.step, .name, .location.line, .facts.illegal_op, .facts.function]')" \
        '[1,"AToB",5,"faulty.c","main"]'
    contains "$(field .cxx.file)" conversion.cpp
    explain_file "$INPUTS/legalize-no-pattern.mlir" 'faulty-convert{patterns=NeedsVector}'
    same "$(field '[.name, .location.line > 0, .facts.declined[0].reason]')" \
        '["NeedsVector",true,"result is not a vector"]'
    explain live-unresolved-casts
    same "$(field '.facts.casts[0] | [.from, .to, .user]')" '[["i32"],["i16"],"faulty.use"]'
    explain invalid-across-blocks
    same "$(field '.facts | [.diagnostic, .op, .operand_types, .heals_at]')" \
        '["operand #0 does not dominate this use","func.return",["i32"],null]'
    explain misuse-failure-after-change
    same "$(field .facts.misuse)" '"failure-after-change"'
    explain loop-two-patterns
    same "$(field '.facts | [.stopped_by, .period, [.rules[].name]]')" '["cycle",2,["AToB","BToA"]]'
    explain loop-across-iterations
    same "$(field '.facts | [.max_iterations, .rules[0].name]')" '[10,"ToggleNeighbour"]'
    explain pass-fails-with-error
    same "$(field '.facts | [.stage, .diagnostic]')" '["pass","this target is not supported"]'
}

# origins RECORDING: each file that it names, and whether its text is at hand.
origins() {
    irstep sources --json "$1" | jq -r '(.file | sub(".*/"; "")) + " " + .origin' | paste -sd,
}

@test "a recording that was made elsewhere shows only source code of the current folder" {
    mkdir -p project/.git other
    for file in project/kernel.py project/notes.txt project/.git/hook.py other/model.py other/key; do
        echo "text of $file" >"$file"
    done
    ln -s ../other/key project/link.py
    cd project
    local count=0
    for file in kernel.py notes.txt .git/hook.py ../other/model.py ../other/key link.py; do
        echo "%v$((++count)) = arith.constant 0 : i32 loc(\"$file\":1:1)"
    done >in.mlir
    irstep record -o own.irstep in.mlir >/dev/null
    same "$(origins own.irstep | sed 's/in.mlir input,//')" \
        "kernel.py disk,notes.txt disk,hook.py disk,model.py disk,key withheld,link.py withheld"
    cp own.irstep copy.irstep
    same "$(origins copy.irstep | sed 's/in.mlir input,//')" \
        "kernel.py disk,notes.txt withheld,hook.py withheld,model.py withheld,key withheld,link.py withheld"
    lacks "$(irstep blame copy.irstep %v4)" "text of"
    contains "$(irstep blame copy.irstep %v1)" "text of project/kernel.py"
    lacks "$(HOME=$PWD origins copy.irstep)" disk
    sqlite3 copy.irstep "UPDATE meta SET value = '/proc/self/cwd' WHERE key = 'directory'"
    lacks "$(origins copy.irstep)" disk
    sqlite3 copy.irstep "UPDATE meta SET value = '$PWD/../other/.' WHERE key = 'directory'"
    cp ../other/model.py ../other/kernel.py
    lacks "$(origins copy.irstep)" disk
}
