# Drives irstep in a real terminal: a tmux server of the test's own. Load it after helpers.
# shellcheck shell=bash

tm() {
    tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# open_shell COLUMNSxROWS: a terminal with an interactive shell in it.
open_shell() {
    tm new-session -d -x "${1%x*}" -y "${1#*x}" -c "$PWD" \
        "env PS1='shell> ' HISTFILE=/dev/null bash --norc --noprofile" 3>&-
    tm set-option -g escape-time 0
    wait_for "shell>"
}

# shell_line TEXT: has that shell run TEXT, and then say "left with STATUS".
shell_line() {
    # shellcheck disable=SC2016
    printf '%s\necho "left with $?"\n' "$1" >line.sh
    type_line "clear; . ./line.sh"
}

# open_screen COLUMNSxROWS ARGUMENT...: starts irstep, and waits for its first screen.
open_screen() {
    open_shell "$1"
    shell_line "$(printf '%q ' "$IRSTEP" "${@:2}")"
    wait_for "─ IR "
}

# open_input COLUMNSxROWS NAME [OPTION...]: the same on the RUN line of tests/inputs/NAME.mlir.
open_input() {
    command_of "$2"
    open_screen "$1" "${@:3}" -- "${COMMAND[@]}"
}

# Call it from teardown(). The hang-up ends irstep, and irstep its compiler.
close_terminal() {
    [ ! -S "$BATS_TEST_TMPDIR/tmux" ] || tm kill-server 2>/dev/null || true
}

screen() {
    tm capture-pane -p "$@"
}

keys() {
    tm send-keys "$@"
}

type_line() {
    keys -l -- "$1"
    keys Enter
}

# enter COMMAND: at irstep's prompt.
enter() {
    type_line ":$1"
}

# eventually COMMAND...: waits until it succeeds, for at most $PATIENCE seconds.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-60}))
    until "$@" >/dev/null; do
        ((SECONDS < deadline)) || { echo "never true: $*" && screen && return 1; }
        sleep 0.05
    done
}

shows() {
    contains "$(screen)" "$1"
}

hides() {
    lacks "$(screen)" "$1"
}

wait_for() {
    eventually shows "$1"
}

# cursor_on TEXT: whether a line with a cursor's mark has TEXT.
cursor_on() {
    contains "$(screen | grep -o '▌.*')" "$1"
}

# styled REGEX: whether the screen with its escape sequences matches.
styled() {
    screen -e | grep -qP -- "$1"
}

# Whether the shell has its terminal back: the main screen, with echo and with lines.
is_restored() {
    local modes
    same "$(tm display-message -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag}')" "0 1 0" &&
        type_line "stty -a >modes.txt; echo checked-\$((6 * 7))" && wait_for checked-42 &&
        modes=$(<modes.txt) && lacks "$modes" "-icanon" && lacks "$modes" "-echo "
}

# batch SUBJECT... -- COMMAND...: runs the commands with no screen, as `run` does, and must succeed.
# SUBJECT is the name of an input in tests/inputs, or else irstep's arguments.
batch() {
    try_batch "$@"
    # shellcheck disable=SC2154
    [ "$status" = 0 ] || { echo "$output" && return 1; }
}

try_batch() {
    local subject=() script=()
    while [ "$1" != -- ]; do
        subject+=("$1")
        shift
    done
    while shift && (($#)); do
        script+=(-ex "$1")
    done
    if [ -f "$INPUTS/${subject[0]}.mlir" ]; then
        command_of "${subject[0]}"
        subject=("${subject[@]:1}" -- "${COMMAND[@]}")
    fi
    run "$IRSTEP" --batch "${script[@]}" "${subject[@]}"
}

# The numbers of the steps that the last batch stood on, in order.
visited() {
    sed -n 's/^step \([0-9]*\)  .*\[[a-z]*\]$/\1/p' <<<"$output" | xargs
}

# Writes pipeline.mlir, and sets PIPELINE to irstep's arguments for it. Its steps are:
#   1, 2 AToB in @first    3 AToB in @second    4 the pass cse
#   5, 7, 9 BToC, each with CToLegal nested in it    11 the commit
write_pipeline() {
    cat >pipeline.mlir <<'MLIR'
func.func @first(%x: i32) -> i32 {
  %one = faulty.a %x : (i32) -> i32
  %two = faulty.a %one : (i32) -> i32
  %sum = arith.addi %x, %two : i32
  return %sum : i32
}
func.func @second(%y: i32) -> i32 {
  %three = faulty.a %y : (i32) -> i32
  %called = func.call @first(%three) : (i32) -> i32
  return %called : i32
}
MLIR
    local greedy='func.func(faulty-greedy{patterns=AToB})'
    local convert='faulty-convert{patterns=BToC,CToLegal}'
    # shellcheck disable=SC2034
    PIPELINE=(pipeline.mlir "--load-dialect-plugin=$PLUGIN" "--load-pass-plugin=$PLUGIN"
        "--pass-pipeline=builtin.module($greedy,cse,$convert)")
}

# Writes browse.mlir: values, blocks, symbols, a region and a long constant, for a run with no pass.
write_browse() {
    cat >browse.mlir <<MLIR
func.func @helper(%n: i32) -> i32 {
  %table = arith.constant dense<[$(seq -s ', ' 1000 1089)]> : tensor<90xi32>
  return %n : i32
}
func.func @main(%seed: i32, %flag: i1) -> i32 {
  %twice = arith.addi %seed, %seed : i32
  %picked = scf.if %flag -> i32 {
    %inner = arith.muli %twice, %seed : i32
    scf.yield %inner : i32
  } else {
    scf.yield %seed : i32
  }
  cf.cond_br %flag, ^left, ^join(%picked : i32)
^left:
  %called = func.call @helper(%twice) : (i32) -> i32
  cf.br ^join(%called : i32)
^join(%result: i32):
  return %result : i32
}
MLIR
}
