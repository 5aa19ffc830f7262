#!/usr/bin/env bats
# irstep list and irstep prune.

load helpers
load terminal

setup() {
    isolate
    KEPT=$XDG_STATE_HOME/irstep/recordings
}

teardown() {
    close_terminal
}

# keep NAME DAYS: a live run on NAME.mlir, that many days ago.
keep() {
    cp "$ROOT/examples/tour.mlir" "$1.mlir"
    irstep --batch -ex continue "$1.mlir" --canonicalize &>/dev/null
    touch -d "$2 days ago" "$KEPT"/*-"$1"-*
}

kept_names() {
    irstep list --json | jq -r '.path | split("-")[-2]' | xargs
}

@test "list shows each kept recording, oldest first, with its state and command" {
    same "$(irstep list)" ''
    keep new 0
    keep old 30
    same "$(kept_names)" 'old new'
    path=$(irstep list --json | jq -rs '.[0].path')
    same "$(irstep list --json | jq -cs '.[0] | [.state, .steps, .bytes, .command]')" \
        "[\"finished\",$(irstep log --json "$path" | wc -l),$(stat -c %s "$path"),\"$MLIR_OPT old.mlir --canonicalize\"]"
    contains "$(irstep list)" "$path"$'\n  finished, '
}

@test "prune removes what no option spares" {
    keep a 30
    keep b 20
    keep c 10
    keep d 0
    contains "$(irstep prune --dry-run --keep 0)" "would remove $KEPT/"
    irstep prune --older-than 25
    same "$(kept_names)" 'b c d'
    irstep prune --older-than 5 --keep 2
    same "$(kept_names)" 'c d'
    irstep prune --keep 0
    same "$(ls "$KEPT")" ''
}

@test "prune needs to be told what to remove" {
    keep a 30
    run -2 irstep prune
    run -2 irstep prune --keep -1
    same "$(kept_names)" a
}

@test "prune spares a growing recording and other files, and removes a damaged one" {
    keep damaged 1
    truncate -s 5000 "$KEPT"/*
    echo mine | tee "$KEPT/notes.txt" >"$KEPT/mine.irstep"
    open_screen 80x24 "$ROOT/examples/tour.mlir" --canonicalize
    same "$(irstep list --json | jq -r .state | xargs)" 'unreadable growing'
    irstep prune --keep 0
    same "$(kept_names)" tour
    same "$(cat "$KEPT/notes.txt" "$KEPT/mine.irstep")" $'mine\nmine'
}
