#!/usr/bin/env bats
# Programs with threads, children and handlers of their own are unharmed, and all of their compiles
# are recorded. tests/compilers/embedder.cpp has the programs.

load helpers
load findings

setup() {
    isolate
    EMBEDDER=$BUILD/embedder
    TOUR=$ROOT/examples/tour.mlir
}

# unharmed MODE [ARGUMENT]: it prints and ends as it does alone. Leaves run.irstep.
unharmed() {
    local alone status=0
    alone=$("$EMBEDDER" "$@" 2>/dev/null) || status=$?
    run "-$status" --separate-stderr irstep record -o run.irstep -- "$EMBEDDER" "$@"
    same "$output" "$alone"
    read_findings
}

# For each run, how many patterns applied in it.
patterns_by_run() {
    irstep log --json run.irstep 2>/dev/null |
        jq -sc 'group_by(.run) | map(map(select(.kind == "pattern")) | length)'
}

@test "the context keeps its thread pool" {
    unharmed pool
    contains "$output" $'asked\nheld'
    same "$(patterns_by_run)" '[3]'
}

@test "drivers on the pool's threads are a run each, on the op that the thread owns" {
    unharmed parallel
    same "$(patterns_by_run | jq -c sort)" '[1,2]'
    lacks "$(irstep show run.irstep last | grep -c @)" 2
    found
}

@test "a pass manager on a second thread waits, and is the next run" {
    unharmed overlap
    same "$(patterns_by_run)" '[3,3]'
    irstep record -o run.irstep --symbol=left -- "$EMBEDDER" overlap >/dev/null
    same "$(patterns_by_run)" '[2,2]'
}

@test "a worker that a pass waits for runs unseen, and its changes are not lost" {
    unharmed join
    # shellcheck disable=SC2154
    contains "$stderr" '1 pass manager(s) or driver(s) ran in threads or processes'
    same "$(irstep show run.irstep last 2>/dev/null | grep -c e.done)" 3
    found
}

@test "a child that a pass waits for runs unseen" {
    unharmed child
    contains "$stderr" 'the watched one seemed to be waiting for'
}

@test "a forked worker is a run of its own" {
    unharmed fork
    same "$(patterns_by_run)" '[3,3]'
}

@test "make -j records every compile" {
    printf 'all: a b c d\na b c d:\n\t@%q %q --canonicalize --cse -o $@.out\n' "$MLIR_OPT" "$TOUR" >Makefile
    run -0 irstep record -o run.irstep --pass=canonicalize -- make -s -j4
    same "$output" ''
    irstep record -o one.irstep "$TOUR" --canonicalize --cse >/dev/null
    local each
    each=$(irstep log --json one.irstep | grep -c '"kind": *"pattern"')
    same "$(patterns_by_run)" "[$each,$each,$each,$each]"
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$(cat a.out)"
}

@test "while one compile is paused, the others wait" {
    # Longer than a waiter gives a holder that is asleep for reasons of its own.
    mkfifo commands
    { sleep 1 && echo continue; } >commands 3>&- &
    irstep --batch -o run.irstep -ex 'step 2' -ex 'source commands' -- "$EMBEDDER" overlap
    same "$(patterns_by_run)" '[3,3]'
}

@test "a compiler that dies does not cost the script's later compiles" {
    # shellcheck disable=SC2016
    run -0 irstep record -o run.irstep -- sh -c '"$0" crash; "$0" exit; "$0" plain' "$EMBEDDER"
    same "$(patterns_by_run)" '[1,1,3]'
    read_findings
    found 'error crash pattern Todo e.todo' 'error crash pattern Todo e.todo'
    says 'died by SIGSEGV in Todo' 'exited with status 0 in Todo'
    lacks "$(irstep show run.irstep last)" e.todo
}

@test "nor does one that is killed in the middle of a message" {
    # The source is one message, larger than the ring. With irstep stopped, it cannot be finished.
    { seq 700000 | sed 's|^|// |' && cat "$TOUR"; } >large.mlir
    cat >script <<'END'
"$1" large.mlir --mlir-disable-threading --canonicalize >/dev/null & first=$!
until grep -qs irstep-ring /proc/$first/maps; do :; done
kill -STOP $PPID
while grep -qs ') R ' /proc/$first/stat; do :; done
kill -KILL $first; wait $first
kill -CONT $PPID
"$1" "$2" --canonicalize
END
    run -0 --separate-stderr irstep record -o run.irstep -- sh script "$MLIR_OPT" "$TOUR"
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$output"
}

@test "exit(0) inside a pattern is a finding" {
    run -1 irstep check -- "$EMBEDDER" exit
    contains "$output" 'exited with status 0 in Todo'
}

@test "a walk driver's listener is the host's own" {
    unharmed listener
    contains "$output" 'mine = true'
    same "$(patterns_by_run)" '[3]'
    found
}

@test "the guard outlasts the crash reproducer's handlers" {
    unharmed reproducer reproducer.mlir
    [ ! -e reproducer.mlir ]
    same "$(patterns_by_run)" '[6,6]'
}

@test "the crash reproducer still gets a real crash" {
    unharmed crash reproducer.mlir
    grep -q mlir_reproducer reproducer.mlir
    found 'error crash pattern Todo e.todo'
}

@test "a probe that runs out of memory says so, and stores nothing false" {
    run -125 irstep record -o run.irstep -- "$EMBEDDER" memory
    contains "$output" 'ran out of memory'
    contains "$(irstep log run.irstep 2>&1)" unfinished
}

@test "with rollback off, what a failed conversion changed is not called rolled back" {
    unharmed no-rollback
    same "$(irstep log --json run.irstep | jq -r 'select(.kind == "pattern").result')" $'applied\napplied'
    same "$(irstep show run.irstep last | grep -c e.done)" 2
    same "$(field .kind)" '"legalization"'
}

@test "a pattern that a debug counter skips is declined, and the run goes on" {
    run -0 --separate-stderr irstep record -o run.irstep "$TOUR" --canonicalize --cse \
        --mlir-debug-counter=apply-pattern-skip=1,apply-pattern-count=100000
    same "$(irstep show run.irstep last | "$MLIR_OPT")" "$output"
    same "$(sqlite3 run.irstep "SELECT count(*) FROM attempts WHERE reason LIKE '%debug counter%'")" 1
    same "$(irstep log --json run.irstep | jq -sr '.[-1].name')" cse
}

@test "a diagnostic stands under the op that emitted it, or under none of those at its location" {
    unharmed twins
    # Nodes 1 to 5 are the root, its block, its two modules and @left's block. Then come @left's ops.
    same "$(sqlite3 run.irstep 'SELECT message, op_id FROM diagnostics')" $'by op|7\nby location|0'
}

@test "a compiler that is quit removes its half-written output" {
    irstep --batch -ex step -- "$EMBEDDER" output direct.o
    [ ! -e direct.o ]
    # shellcheck disable=SC2016
    irstep --batch -ex step -- sh -c '"$0" output nested.o; true' "$EMBEDDER"
    [ ! -e nested.o ]
}

@test "one that will not end is killed" {
    # shellcheck disable=SC2016
    irstep --batch -ex step -- sh -c 'trap "" TERM; echo $$ >pid; exec "$0" plain' "$EMBEDDER"
    run ! kill -0 "$(cat pid)"
}
