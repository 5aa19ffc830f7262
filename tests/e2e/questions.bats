#!/usr/bin/env bats
# The shell and the prompt take the same questions, from one table.

load helpers
load terminal

setup() {
    isolate
    cp "$ROOT/examples/tour.mlir" .
    irstep record -o run.irstep tour.mlir --canonicalize >/dev/null
}

teardown() {
    close_terminal
}

# at_prompt LINE: what it prints at step 0 of run.irstep.
at_prompt() {
    irstep replay --batch -ex "$1" run.irstep
}

@test "every question of the shell's help is a command of the prompt, with the same options" {
    local name option names
    names=$(irstep --help | sed -n '/^Questions/,/^$/ s/^  \([a-z-]*\) .*/\1/p')
    contains "$names" repro
    for name in $names; do
        run -0 at_prompt "help $name"
        [ "$name" != diff ] || continue
        for option in $(irstep "$name" --help | sed -nE '/^Application/,$ s/^  (-., )?(--[a-z-]+).*/\2/p'); do
            contains "$output" "$option"
        done
    done
}

@test "both give the same answer" {
    irstep record -o other.irstep tour.mlir --cse >/dev/null
    local line words answer
    for line in log 'log --json' 'show 3 @order_total' 'show --generic last' 'stats --json name' \
        'blame --step last arith.addi 1' 'blame --json --step 0 %packed --operand 0' \
        'whynot --step 0 %packed' 'verify --step 2 @order_total' 'info --step 0 %packed' \
        'cfg --step 0 %packed' 'dominators --step 0 %packed' 'outline --step 0' stderr \
        'attempts --step 0' 'compare other.irstep' 'compare --json other.irstep' 'repro --no-run 3'; do
        read -ra words <<<"$line"
        answer=$(irstep "${words[0]}" run.irstep "${words[@]:1}" 2>/dev/null)
        [ -n "$answer" ]
        contains "$(at_prompt "$line")" "$answer"
    done
    same "$(at_prompt 'export cfg 3')" "$(irstep export cfg run.irstep 3)"
}

@test "each takes the other's spellings" {
    same "$(irstep details run.irstep %packed)" "$(irstep info run.irstep %packed)"
    same "$(at_prompt 'info %packed')" "$(at_prompt 'details %packed')"
    same "$(irstep stats --sort rolled-back run.irstep)" "$(irstep stats run.irstep rolled-back)"
    same "$(at_prompt 'stats --sort rolled-back')" "$(at_prompt 'stats rolled-back')"
    same "$(at_prompt 'blame %packed 1')" "$(at_prompt 'blame %packed --operand 1')"
}

@test "the prompt's step stands in for one that is left out" {
    same "$(at_prompt show)" "$(irstep show run.irstep 0)"
    run -2 irstep show run.irstep
    contains "$output" "too few arguments"
}

@test "a wrong word at the prompt gets the cause and the usage" {
    run ! at_prompt 'stats size'
    contains "$output" "not 'size'"
    contains "$output" "usage: stats [time|"
    run ! at_prompt 'log --al1'
    contains "$output" "--al1"
}

@test "the prompt takes a quoted file, and overwrites it only when told to" {
    echo mine >'my trace.json'
    run ! at_prompt 'export trace -o "my trace.json"'
    same "$(cat 'my trace.json')" mine
    run -0 at_prompt "export trace --yes -o 'my trace.json'"
    same "$(cat 'my trace.json')" "$(irstep export trace run.irstep)"
    run ! at_prompt 'export trace --yes -o run.irstep'
    contains "$output" "is a recording"
}

@test "repro asks on the screen, and confirms" {
    open_screen 120x40 replay run.irstep
    enter 'repro 3'
    wait_for 'Run it? [y/N]'
    keys y
    wait_for 'confirmed, with'
    shows '// RUN:'
}

@test "a long question shows progress on the screen, and Ctrl-C ends it and what it started" {
    record_input crash-segfault
    printf '#!/bin/sh\necho $$ >"%s/pid"\nexec sleep 100\n' "$PWD" >other-opt
    chmod +x other-opt
    open_screen 120x40 replay run.irstep
    enter 'repro --yes --timeout 100 --tool ./other-opt'
    wait_for 'running the test'
    eventually test -s pid
    keys C-c
    wait_for ': interrupted'
    shows '// RUN:'
    run ! kill -0 "$(cat pid)"
}

@test "Tab completes a question's options and files" {
    open_screen 120x40 replay run.irstep
    keys -l ':repro --no-'
    keys Tab
    wait_for ':repro --no-run'
    keys C-u
    keys -l 'compare run.ir'
    keys Tab
    wait_for ':compare run.irstep'
}
