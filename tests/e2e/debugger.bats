#!/usr/bin/env bats
# Moving in time, stopping and rerunning, through --batch.

load helpers
load terminal

setup() {
    isolate
    write_pipeline
}

# both EXPECTED COMMAND...: the commands visit those steps, live and in replay alike.
both() {
    batch "${PIPELINE[@]}" -- "${@:2}"
    same "$(visited)" "$1"
    local live=${output%$'\n'irstep: recorded in*}
    [ -f run.irstep ] || irstep record -o run.irstep "${PIPELINE[@]}" >/dev/null
    batch run.irstep -- "${@:2}"
    same "$output" "$live"
}

@test "step, back and goto take counts, and stop at both ends" {
    both "1 4 2 0 9 11 11" step "step 3" "back 2" "back 9" "goto 9" "goto last" step
    contains "$output" "first step"
    contains "$output" "last step: the compiler exited with status 0"
}

@test "a step prints what it changed" {
    batch "${PIPELINE[@]}" -- step
    contains "$output" "step 1  pattern AToB on faulty.a  pipeline.mlir:2:10  [valid]"
    contains "$output" "-     %one = faulty.a %x"
    lacks "$output" "@second"
}

@test "next goes over nested steps, both ways" {
    both "5 7 11 9 5" "goto 5" next "next 2" reverse-next "reverse-next 2"
}

@test "finish ends a driver or a pass, and reverse-finish undoes it" {
    both "2 3 4 11 4 3" finish finish "finish pass" finish reverse-finish "reverse-finish pass"
}

@test "a live compiler makes only the steps that are asked for" {
    batch -o live.irstep "${PIPELINE[@]}" -- "step 2"
    contains "$output" "irstep: recorded in live.irstep"
    same "$(sqlite3 live.irstep 'SELECT max(step) FROM steps')" 2
}

@test "a live run is kept under the state directory, and says where" {
    batch "${PIPELINE[@]}" -- continue
    local path=${output##*recorded in }
    contains "$path" "$XDG_STATE_HOME/irstep/recordings/"
    run irstep replay --batch -ex "goto last" "$path"
    same "$(visited)" 11
}

@test "breakpoints on a pattern, an op, a pass, a symbol and a line work both ways" {
    both "6 8 6" "break pattern CTo*" continue continue reverse-continue
    contains "$output" "breakpoint 1: pattern CTo*"
    both "5 9 7" "break op faulty.b" continue "continue 2" reverse-continue
    both "4 5 11 5" "break pass cse" "break pass faulty-convert" c c c rc
    both "3 9 3" "break symbol second" c c rc
    both "2 7" "break line pipeline.mlir:3" c c
    both "3" "break @second" c
    both "2" "break 3" c
}

@test "breakpoints are listed, disabled, enabled and deleted" {
    both "5 3 0" "break AToB" "break BToC" "disable 1" breakpoints c "enable 1" rc "delete 1" rc
    contains "$output" "1  disabled  pattern AToB"
    contains "$output" "2  enabled   pattern BToC"
    try_batch "${PIPELINE[@]}" -- "delete 7"
    [ "$status" = 2 ]
    contains "$output" "no breakpoint '7'"
}

@test "a watch stops where one op changes, both ways" {
    both "2 11 2" "select %sum" watch continue continue reverse-continue
}

@test "a watch sees its op erased with the region around it" {
    cat >dead.mlir <<'MLIR'
func.func private @unused(%x: i32) -> i32 {
  %inner = arith.addi %x, %x : i32
  return %inner : i32
}
MLIR
    batch dead.mlir --cse --symbol-dce --cse -- "watch arith.addi" c
    same "$(visited)" 2
    contains "$output" "breakpoint 1: watch %inner = arith.addi"
}

@test "continue stops where the IR turns invalid, and why, findings and verify explain it" {
    batch invalid-two-uses -- continue why findings "verify @main" "verify --no-nested @main"
    same "$(visited)" 1
    contains "$output" "stopped: the IR is invalid after this step"
    contains "$output" "error[invalid-ir]"
    contains "$output" "1  step 1    error: invalid-ir: operand #0 does not dominate this use"
    contains "$output" "with its nested ops is invalid"
    contains "$output" "has no diagnostic"
    # MLIR reports only the first of the two.
    contains "$output" "operand #1 does not dominate this use"
}

@test "a conversion is not said to break IR that was invalid before it" {
    local subject=("$INPUTS/invalid-same-block.mlir" "${PIPELINE[@]:1:2}" --verify-each=false)
    local passes='--pass-pipeline=builtin.module(faulty-greedy{patterns=UseBeforeDef},faulty-convert'
    batch "${subject[@]}" "$passes{patterns=BToC})" -- continue continue
    [ "$(grep -c 'the IR is invalid after this step' <<<"$output")" = 1 ]
    contains "$output" "stopped: the compiler reported an error"
    batch "${subject[@]}" "$passes{patterns=BToLegal})" -- continue continue
    [ "$(grep -c 'the IR is invalid after this step' <<<"$output")" = 1 ]
    contains "$output" "last step:"
}

@test "a stop counts the findings that why then shows" {
    { cat "$INPUTS/legalize-no-pattern.mlir" && echo '// -----' && cat "$INPUTS/legalize-no-pattern.mlir"; } >two.mlir
    batch two.mlir "${PIPELINE[@]:1:2}" --split-input-file \
        '--pass-pipeline=builtin.module(faulty-convert{patterns=BToLegal})' -- "goto last" rc why
    contains "$output" "'why' explains 1 error"
    [ "$(grep -c '^error\[legalization\]' <<<"$output")" = 1 ]
}

@test "with no findings, why points to blame" {
    batch "${PIPELINE[@]}" -- continue why
    contains "$output" $'no findings\nIf an op looks wrong, \'blame\''
}

@test "a breakpoint or a disabled pattern that matches nothing is pointed out" {
    batch "${PIPELINE[@]}" -- "break op faulty.typo" "break AToB" "break 2" "continue 9"
    contains "$output" "no step on the way met breakpoint 1: op faulty.typo"
    lacks "$output" "met breakpoint 2"
    lacks "$output" "met breakpoint 3"
    batch "${PIPELINE[@]}" -- step "disable AtoB" continue
    contains "$output" "no pattern of that name has been tried so far"
    contains "$output" "this run tried no pattern AtoB, so disabling it changed nothing"
    batch "${PIPELINE[@]}" -- step "disable AToB" "continue 2"
    contains "$output" "last step:"
    lacks "$output" "no pattern of that name"
    lacks "$output" "changed nothing"
}

@test "a long C++ name leaves room for its op, in the steps and in stats" {
    batch "$ROOT/examples/tour.mlir" --convert-arith-to-llvm -- "goto last" "screen 160x50" stats
    grep -q 'VectorConvertToLLVMPattern<…> arith.muli' <<<"$output"
    grep -q ' VectorConvertToLLVMPattern<MulIOp, MulOp.* on arith.muli' <<<"$output"
}

@test "a compile that was not all recorded says so, live and in replay" {
    run -0 irstep --batch -o both.irstep -ex continue -ex screen -- "$BUILD/embedder" join
    contains "$output" "part of the compile was not recorded: 1 pass manager(s)"
    contains "$output" "live, exit 0, partial"
    batch both.irstep -- screen
    contains "$output" "part of the compile was not recorded: 1 pass manager(s)"
    contains "$output" "replay, exit 0, partial"
}

@test "a step's failed attempts, whynot, stats and stderr can be read" {
    batch legalize-all-declined -- continue attempts "whynot faulty.a" stats stderr
    contains "$output" "stopped: the compiler reported an error; 'why' explains 1 error"
    contains "$output" "  NeedsVector on faulty.a: result is not a vector"
    contains "$output" "declined     NeedsVector"
    contains "$output" "attempts  applied"
    contains "$output" "error: failed to legalize operation 'faulty.a'"
}

@test "blame follows the operand under the cursor" {
    batch "${PIPELINE[@]}" -- "goto 3" "select %sum" "right 3" blame
    contains "$output" "operand #1"
    contains "${output##*operand #1}" "AToB"
}

@test "conversion marks, nesting and rollbacks are plain to see" {
    batch legalize-rolled-back -- "goto last" "goto 2" "screen 120x24"
    contains "$output" "inside 1  ↩ rolled back at"
    contains "$output" "× "
    contains "$output" "// marked replaced by"
    grep -q '✗1 .*▾ AToB' <<<"$output"
    grep -q '↩2 .*│ BToC' <<<"$output"
    grep -q ' rollback' <<<"$output"
}

@test "diff compares any two steps" {
    batch "${PIPELINE[@]}" -- "diff 0 11" "screen 120x40"
    contains "$output" "IR after step 11, against step 0"
    contains "$output" "-     %three = faulty.a %y"
    lacks "$output" "-     %three = faulty.b"
}

@test "skip reruns without the coming pattern, into a new recording" {
    batch invalid-same-block -o first.irstep -- skip continue
    contains "$output" "will skip step 1, UseBeforeDef on faulty.a"
    contains "$output" "the compiler exited with status 0"
    [ "$(grep -c 'irstep: recorded in' <<<"$output")" = 2 ]
    contains "$(irstep log first.irstep 2>&1)" UseBeforeDef
}

@test "skip leaves the pattern's other ops alone, and rerun keeps step and breakpoints" {
    batch "${PIPELINE[@]}" -- "break @second" step skip rerun continue "print all"
    same "$(visited)" "1 1 1 2"
    contains "$output" "%two = faulty.a"
    contains "$output" "breakpoint 1: symbol @second"
}

@test "disable and enable choose the patterns of the next run" {
    batch invalid-same-block -- continue "disable UseBeforeDef" rerun why "enable UseBeforeDef" rerun
    contains "$output" "no findings"
    contains "${output##*no findings}" "does not dominate"
}

@test "rerun picks up a changed compiler, and survives a broken one" {
    cat >compiler <<SCRIPT
#!/bin/sh
echo run >>runs.txt
case \$(wc -l <runs.txt) in
1) exec "$MLIR_OPT" pipeline.mlir --load-dialect-plugin="$PLUGIN" --cse ;;
2) exec "$MLIR_OPT" pipeline.mlir --load-dialect-plugin="$PLUGIN" --symbol-dce ;;
*) echo "half built" >&2; exit 3 ;;
esac
SCRIPT
    chmod +x compiler
    run irstep --batch -ex step -ex rerun -ex rerun -- ./compiler
    contains "$output" "step 1  pass cse"
    contains "$output" "step 1  pass symbol-dce"
    contains "$output" "half built"
    [ "$status" = 2 ]
}

@test "a recording that was opened runs its command only when told to" {
    irstep record -o run.irstep "${PIPELINE[@]}" >/dev/null
    try_batch run.irstep -- "goto 2" rerun
    [ "$status" = 2 ]
    contains "$output" "$MLIR_OPT pipeline.mlir"
    [ ! -d "$XDG_STATE_HOME/irstep/recordings" ]
    mkdir elsewhere
    cd elsewhere
    batch ../run.irstep -- "goto 2" "rerun --yes" step
    same "$(visited)" "2 2 3"
}

@test "IR on standard input can be rerun" {
    run irstep --batch -ex step -ex rerun -ex "print all" - "${PIPELINE[@]:1}" < <(cat pipeline.mlir)
    same "$(visited)" "1 1"
    contains "$output" "@second"
}

@test "write saves the IR on show, and overwrites only when told to" {
    batch -o run.irstep "${PIPELINE[@]}" -- "step 2" "write 'two words.mlir'"
    same "$(<'two words.mlir')" "$(irstep show run.irstep 2 2>/dev/null)"
    try_batch run.irstep -- "write two words.mlir"
    contains "$output" "--yes"
    contains "$(<'two words.mlir')" faulty.b
    try_batch run.irstep -- "write --yes ./run.irstep"
    contains "$output" "is the recording itself"
    batch run.irstep -- "write --yes two words.mlir"
    lacks "$(<'two words.mlir')" faulty.b
}

@test "a note lasts in the recording" {
    batch -o run.irstep "${PIPELINE[@]}" -- "step 2" "note it's here; DROP TABLE meta"
    batch run.irstep -- notes "screen 160x24" "goto 2" "note --delete" notes
    contains "$output" "step 2    it's here; DROP TABLE meta"
    contains "$output" "•2"
    contains "$output" "no notes"
}

@test "-ex and -x run in order, and a script's fault names its line" {
    printf '# a comment\r\nstep 2\r\n\r\nback\r\n' >script
    run irstep --batch -ex "goto 5" -x script -ex "goto 0" "${PIPELINE[@]}"
    same "$(visited)" "5 7 6 0"
    printf 'step\nfly\nstep\n' >script
    run irstep --batch -x script "${PIPELINE[@]}"
    [ "$status" = 2 ]
    contains "$output" "script:2: no command 'fly'"
    same "$(visited)" 1
    echo "source script" >script
    run irstep --batch -x script "${PIPELINE[@]}"
    contains "$output" "scripts nest more than"
}

@test "a bad command says what is wrong" {
    local command message
    while IFS='|' read -r command message; do
        try_batch "${PIPELINE[@]}" -- "$command"
        [ "$status" = 2 ]
        contains "$output" "$message"
    done <<'CASES'
step many|takes a count from 1, not 'many'
goto 99|give a number from 0 to 11
goto|usage: goto STEP
re|could be: reverse-next, reverse-finish
break line x|'x' is no line
search (|Error while compiling regular expression
set wrap maybe|takes on or off
bind <Nope> step|no key '<Nope>'
color op plaid|'plaid' is no colour
write no/such/folder/f.mlir|No such file
CASES
}

@test "bad input is refused in the compiler's own words, and leaves no recording" {
    printf 'func.func @f() {\n  %%0 = arith.nope\n}\n' >bad.mlir
    try_batch bad.mlir -- step
    [ "$status" = 2 ]
    contains "$output" $'bad.mlir:2:8: error: custom op \'arith.nope\' is unknown\n  %0 = arith.nope\n       ^'
    try_batch pipeline.mlir --no-such-pass -- step
    contains "$output" "Unknown command line argument '--no-such-pass'"
    try_batch missing.mlir -- step
    contains "$output" "missing.mlir: No such file"
    echo text >not.irstep
    try_batch not.irstep -- step
    contains "$output" "not an irstep recording"
    same "$(ls "$XDG_STATE_HOME/irstep/recordings")" ""
}

@test "with no terminal, irstep starts nothing and says what to use" {
    run irstep "${PIPELINE[@]}"
    [ "$status" = 2 ]
    contains "$output" "not a terminal. Use --batch"
    [ ! -d "$XDG_STATE_HOME" ]
}

@test "a file's RUN line can be taken at the prompt" {
    printf '// RUN: mlir-opt %%s --cse | FileCheck %%s\nfunc.func private @f()\n' >test.mlir
    batch test.mlir -- run "run 1" step
    contains "$output" "mlir-opt %s --cse"
    contains "$output" "step 1  pass cse"
}

@test "an imported log says what it cannot answer" {
    "$MLIR_OPT" "$ROOT/examples/tour.mlir" --cse --mlir-print-ir-before-all --mlir-print-ir-after-all \
        2>log.txt >/dev/null
    irstep import -o log.irstep log.txt
    try_batch log.irstep -- step whynot
    contains "$output" "imported log: it has each pass's text, but no patterns"
    contains "$output" "step 1  pass cse"
    contains "$output" "an imported log cannot answer 'whynot'"
}

@test "control bytes reach the output only as text" {
    batch name-control-bytes -- continue attempts why stats stderr "screen 200x50"
    contains "$output" '\1B'
    run ! grep -q $'[\x01-\x08\x0b-\x1f\x7f]' <<<"$output"
}

@test "the manual lists just the commands, keys and options that there are" {
    local topic
    for topic in help set; do
        batch "${PIPELINE[@]}" -- "$topic"
        same "$(sed -n "/^\`\`\`$topic\$/,/^\`\`\`\$/p" "$ROOT/docs/screen.md" | sed '1d;$d')" \
            "${output%$'\n'irstep: recorded in*}"
    done
}
