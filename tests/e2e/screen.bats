#!/usr/bin/env bats
# The screen in a real terminal.

load helpers
load terminal

setup() {
    isolate
    write_pipeline
    write_browse
}

teardown() {
    close_terminal
}

@test "live and replayed, continue shows the error under its op" {
    open_input 80x24 invalid-same-block -o run.irstep
    local mode
    for mode in "live, paused" "replay, exit 1"; do
        wait_for "$mode"
        keys c
        wait_for "✗ invalid since 1"
        contains "$(screen | grep -A2 '^▌.*faulty.use')" "operand #0 does not dominate this use"
        shows "operand defined here"
        keys w
        wait_for "error[invalid-ir]"
        keys q q
        wait_for "left with 0"
        shell_line "'$IRSTEP' run.irstep"
    done
}

@test "keys take counts, and quitting restores the terminal and names the recording" {
    open_screen 200x50 "${PIPELINE[@]}"
    keys 1 0 s
    wait_for "step 10/10+"
    keys 3 b
    wait_for "step 7/10+"
    keys Q
    wait_for "irstep: recorded in $XDG_STATE_HOME/irstep/recordings/"
    is_restored
}

@test "syntax has colours, the uses of a value are lit, and a changed operand is marked" {
    open_screen 120x30 "${PIPELINE[@]}"
    styled '\e\[36m%x'
    enter "select %two"
    eventually styled 'arith.addi.*\e\[1;4m(\e\[36m)?%two'
    keys 2 s
    eventually styled 'arith.addi %x, \e\[7m%two'
}

@test "NO_COLOR leaves signs and attributes" {
    NO_COLOR=1 open_screen 120x30 "${PIPELINE[@]}"
    keys s
    wait_for "-     %one = faulty.a"
    styled '\e\[7m'
    run ! styled '\e\[([0-9]+;)*[34][0-7]m'
}

@test "the default colours leave the background to the terminal" {
    open_input 120x30 invalid-same-block -ex continue
    wait_for "invalid since"
    styled '\e\[31m'
    run ! styled '\e\[([0-9]+;)*(4[0-8]|30|37)m'
}

@test "a locale that is not UTF-8 gets ASCII" {
    command_of invalid-same-block
    open_shell 120x30
    shell_line "LC_ALL=C $(printf '%q ' "$IRSTEP" -ex continue -- "${COMMAND[@]}")"
    wait_for "x error: operand #0 does not dominate"
    run ! grep -P '[^\x00-\x7f]|M-' <(screen)
}

@test "control bytes show as text" {
    open_input 160x40 name-control-bytes -ex continue -ex attempts
    wait_for '\1B'
    wait_for "Declined"
    lacks "$(tm display-message -p '#{pane_title}')" faulty
}

@test "the screen follows a resize, at the prompt too" {
    open_screen 80x24 "${PIPELINE[@]}"
    hides "┬"
    keys -l ":goto "
    tm resize-window -x 200 -y 50
    wait_for "┬"
    type_line 2
    wait_for "IR after step 2"
    contains "$(screen | sed -n 49p)" "step 2  pattern"
    tm resize-window -x 80 -y 24
    eventually hides "┬"
    contains "$(screen | sed -n 23p)" "step 2  pattern"
}

# mouse BUTTON COLUMN ROW, as a terminal reports it.
mouse() {
    keys -l "$(printf '\e[<%s;%s;%sM' "$@")"
    [ "$1" != 0 ] || keys -l "$(printf '\e[<%s;%s;%sm' "$@")"
}

@test "a click selects a step or a name, and the wheel scrolls" {
    open_shell 120x12
    shell_line "TERM=xterm $(printf '%q ' "$IRSTEP" -ex "goto 3" -ex "goto 0" "${PIPELINE[@]}")"
    wait_for "step 0/3"
    mouse 0 10 7
    wait_for "IR after step 2"
    keys -l "<"
    enter "focus ir"
    keys g
    eventually cursor_on "module"
    mouse 0 66 7
    eventually cursor_on "%sum = "
    keys d
    eventually cursor_on "%two = "
    mouse 65 80 5
    eventually hides "module {"
    mouse 64 80 5
    wait_for "module {"
}

@test "the prompt edits, cancels, and keeps its history across sessions" {
    open_screen 100x24 "${PIPELINE[@]}"
    keys -l ":oto 3"
    keys Home g End Left Right Enter
    wait_for "IR after step 3"
    enter "note größer"
    wait_for "noted at step 3"
    keys -l ":goto 9"
    wait_for ":goto 9"
    keys Escape
    eventually hides ":goto 9"
    keys Q
    wait_for "left with 0"
    shell_line "$(printf '%q ' "$IRSTEP" "${PIPELINE[@]}")"
    wait_for "IR after step 0"
    keys : Up
    wait_for ":note größer"
    keys C-c
    eventually hides ":note"
    keys : C-r
    keys -l "goto"
    wait_for "(reverse-i-search)\`goto': goto 3"
    keys Enter
    wait_for "IR after step 3"
}

@test "the prompt reads the user's inputrc" {
    # shellcheck disable=SC2016
    printf '$if irstep\n"\\C-t": "goto 4"\n$endif\n' >inputrc
    INPUTRC=$PWD/inputrc open_screen 100x24 "${PIPELINE[@]}"
    keys : C-t Enter
    wait_for "IR after step 4"
}

@test "Tab completes commands, patterns, ops, passes and symbols" {
    open_screen 100x24 -ex step "${PIPELINE[@]}"
    local typed expected
    while IFS='|' read -r typed expected; do
        keys -l ":$typed"
        keys Tab
        wait_for "$expected"
        keys C-u BSpace
    done <<'CASES'
whyn|:whynot
reverse-|reverse-continue  reverse-finish  reverse-grep  reverse-next
break pattern AT|:break pattern AToB
break op arith.a|:break op arith.addi
break pass faulty-c|:break pass faulty-convert
filter symbol sec|:filter symbol second
select @f|:select @first
write pipel|:write pipeline.mlir
CASES
}

@test "? shows help, and the config file sets keys, colours and options" {
    mkdir -p "$XDG_CONFIG_HOME/irstep"
    printf '%s\n' "bind <F5> step 2" "quit" "bind s none" "bind n step" "color value red" \
        "set steps off" >"$XDG_CONFIG_HOME/irstep/config"
    open_screen 120x30 "${PIPELINE[@]}"
    shows "config:2: 'quit' cannot stand in the config file"
    hides "Steps"
    styled '\e\[31m%x'
    keys F5 n s
    wait_for "no command on the key s"
    shows "IR after step 3"
    keys '?'
    wait_for "Go to the next step"
    screen | grep -q '^ *n  *step'
}

@test "details follow the cursor" {
    open_screen 120x40 browse.mlir
    keys i /
    type_line "%twice ="
    wait_for "arith.addi, op "
    keys j
    wait_for "scf.if, op "
}

@test "Ctrl-C pauses a compiler inside a loop, which then steps on" {
    open_input 100x24 loop-two-patterns --keep-loops
    keys c
    wait_for "Ctrl-C stops"
    keys C-c
    wait_for "interrupted"
    wait_for "live, paused"
    keys -l ">"
    wait_for "Ctrl-C stops"
    keys C-c
    wait_for "interrupted"
    keys -l "<s"
    wait_for "IR after step 1 "
}

@test "Ctrl-C inside a pattern that hangs names it, and gdb shows where it is" {
    open_input 120x40 hang-in-pattern
    keys s
    wait_for "running Hang on faulty.a"
    keys C-c
    wait_for "the compiler is still running Hang on faulty.a"
    enter gdb
    wait_for "(gdb)"
    type_line "pipe backtrace | grep -o -m1 'matchAndRewrite.*' | cut -c1-15 | tr a-z A-Z"
    wait_for MATCHANDREWRITE
    type_line "detach"
    type_line quit
    wait_for "live, running"
}

# bats test_tags=once
@test "gdb attaches just before the coming pattern, and irstep goes on afterwards" {
    open_screen 120x40 -ex step "${PIPELINE[@]}"
    enter gdb
    wait_for "Temporary breakpoint 1,"
    shows matchAndRewrite
    type_line detach
    type_line quit
    wait_for "─ IR after step"
    enter "goto last"
    wait_for "step 11/11"
}

@test "gdb stops at the C++ line of a compiler whose source is on another machine" {
    ROOT=$ROOT perl -pe 's{\Q$ENV{ROOT}/}{$& =~ tr|/|x|cr}ge' "$PLUGIN" >elsewhere.so
    open_screen 120x40 -ex step "${PIPELINE[@]//"$PLUGIN"/$PWD/elsewhere.so}"
    enter gdb
    wait_for "Temporary breakpoint 2 at"
    type_line detach
    type_line quit
    wait_for "─ IR after step"
}

# bats test_tags=once
@test "gdb stops at a coming fold, and is told when the step is over" {
    open_input 120x40 healthy-fold
    enter gdb
    wait_for "Temporary breakpoint 1"
    wait_for "(gdb)"
    type_line "pipe frame | grep -o 'FoldOp::fold' | tr a-z A-Z"
    wait_for FOLDOP::FOLD
    type_line continue
    wait_for "the compiler has made step 1, and waits"
    keys C-c
    wait_for "SIGINT"
    type_line detach
    type_line quit
    wait_for "─ IR after step 1"
}

@test "the screen stays up when the compiler crashes" {
    open_input 120x30 crash-segfault
    keys c
    wait_for "the compiler died by SIGSEGV in Segfault"
    shows "✗ crashed"
    keys E
    wait_for "Stack dump"
    keys q b
    wait_for "IR after step 0"
}

@test "rerun on a recording shows its command and asks" {
    irstep record -o run.irstep "${PIPELINE[@]}" >/dev/null
    open_screen 200x30 -ex "goto 2" run.irstep
    enter rerun
    wait_for "$MLIR_OPT pipeline.mlir"
    keys Enter
    wait_for "nothing was done"
    [ ! -d "$XDG_STATE_HOME/irstep/recordings" ]
    enter rerun
    wait_for "[y/N]"
    keys y
    wait_for "the two runs are alike"
    shows "step 2/11  valid  live, exit 0"
}

@test "a second irstep follows a recording that is still growing" {
    open_screen 120x30 -o run.irstep "${PIPELINE[@]}"
    tm new-window -c "$PWD" "$(printf '%q ' "$IRSTEP" run.irstep)"
    wait_for "replay, growing"
    keys -t :0 2 s
    wait_for "step 0/2+"
    keys c
    wait_for "following the writer"
    keys -t :0 c
    wait_for "step 11/11  valid  replay, exit 0"
}

@test "IR on standard input leaves the keys to the terminal" {
    open_shell 100x24
    shell_line "cat pipeline.mlir | $(printf '%q ' "$IRSTEP" - "${PIPELINE[@]:1}")"
    wait_for "IR after step 0"
    keys s
    wait_for "IR after step 1"
}

@test "a file with a RUN line and no pass offers it" {
    printf '// RUN: mlir-opt %%s --cse | FileCheck %%s\nfunc.func private @f()\n' >test.mlir
    open_screen 100x24 test.mlir
    shows "mlir-opt %s --cse"
    enter "run 1"
    keys s
    wait_for "step 1  pass cse"
}

@test "Ctrl-Z gives the terminal back, and fg takes it again" {
    open_shell 100x24
    type_line "$(printf '%q ' "$IRSTEP" "${PIPELINE[@]}")"
    wait_for "IR after step 0"
    keys C-z
    wait_for Stopped
    is_restored
    type_line fg
    wait_for "IR after step 0"
    keys s
    wait_for "IR after step 1"
}

@test "a signal, and bad input, leave the terminal as it was" {
    open_screen 100x24 "${PIPELINE[@]}"
    local pid compiler
    pid=$(pgrep -P "$(tm display-message -p '#{pane_pid}')")
    compiler=$(pgrep -P "$pid")
    kill -TERM "$pid"
    wait_for "left with 143"
    run ! kill -0 "$compiler"
    is_restored
    echo "not IR" >bad.mlir
    shell_line "'$IRSTEP' bad.mlir"
    wait_for "left with 2"
    shows "bad.mlir:1:1: error"
    shell_line "TERM=dumb '$IRSTEP' browse.mlir"
    wait_for "cannot draw on a terminal of type 'dumb'"
    is_restored
}

@test "damage that shows only later ends the session with its cause" {
    irstep record -o run.irstep "${PIPELINE[@]}" >/dev/null
    sqlite3 run.irstep "UPDATE step_rows SET rule = 9999 WHERE step = 11"
    open_screen 100x24 run.irstep
    keys c
    wait_for "left with 2"
    shows "step 11 is incomplete"
    is_restored
}

@test "a seeded storm of keys and resizes leaves the screen working" {
    local all=(s s s b o O f F c C '<' '>' W w x v B y a E i t j j j k k l l h Space - g G Enter n N d u
        U ']' '[' C-o C-n z z Z e Tab Tab '|' r '#' A m '?') sizes=(9x4 40x12 80x24 200x50) storm size
    open_screen 80x24 -ex "search %" "${PIPELINE[@]}"
    RANDOM=1
    for size in "${sizes[@]}" "${sizes[@]}"; do
        tm resize-window -x "${size%x*}" -y "${size#*x}"
        storm=()
        for _ in {1..150}; do storm+=("${all[RANDOM % ${#all[@]}]}"); done
        keys -- "${storm[@]}"
        enter "write --yes $size.mlir"
        eventually rm "$size.mlir" 2>/dev/null
    done
    keys Q
    wait_for "left with 0"
}

@test "each use that its definition does not dominate is an error, and each run's load says which" {
    cat >two.mlir <<'EOS'
func.func private @first()
// -----
func.func @second(%x: i32) {
  %a = arith.addi %late, %x : i32
  %b = arith.muli %x, %late : i32
  %late = arith.subi %x, %x : i32
  return
}
EOS
    open_screen 120x30 two.mlir --split-input-file
    keys c
    wait_for "load two.mlir, run 1"
    wait_for "✗ error: operand #0 does not dominate this use"
    wait_for "✗ error: operand #1 does not dominate this use"
}
