#!/usr/bin/env bats
# The keys and commands that vim's and gdb's users expect, and what the screen shows first.

load helpers
load terminal

setup() {
    isolate
    write_browse
    write_pipeline
}

teardown() {
    close_terminal
}

# cursor COMMAND...: the line that the IR's cursor is on after the commands.
cursor() {
    batch browse.mlir -- "set steps off" "$@" "screen 160x40"
    grep -m1 '^▌' <<<"$output"
}

# write_function COUNT [LINE]: a function with that many additions that are in use, then LINE.
write_function() {
    echo 'func.func @long(%v0: i32) -> i32 {'
    seq "$1" | awk '{ printf "  %%v%d = arith.addi %%v%d, %%v0 : i32\n", $1, $1 - 1 }'
    printf '  %s\n  return %%v%d : i32\n}\n' "${2-}" "$1"
}

@test "control keys scroll by a page and by half of one, and * and % move the cursor" {
    write_function 80 >long.mlir
    open_screen 100x24 -ex "set steps off" long.mlir
    local key line
    while read -r key line; do
        keys "$key"
        eventually cursor_on "$line"
    done <<'END'
C-d %v9 =
C-f %v28 =
C-u %v18 =
* %v19 =
% func.func
% }
C-b %v63 =
END
}

@test "* finds the whole name only, and % goes round an op's regions" {
    contains "$(cursor "select %twice" search-word)" "%inner = arith.muli"
    contains "$(cursor "select %twice" "search-word 2")" "%called ="
    write_function 12 >browse.mlir
    contains "$(cursor "select %v1" "search-word 2")" "%v1 = "
    write_browse
    contains "$(cursor "select %picked" brace)" "} else {"
    contains "$(cursor "select %picked" brace brace brace)" "%picked = scf.if"
    contains "$(cursor "select %picked" brace down brace)" "} else {"
    contains "$(cursor "select %inner" brace jump-back)" "%inner ="
}

@test "a number goes to that step, and w writes" {
    batch "${PIPELINE[@]}" -- 3 "w a b.mlir" '$' "w! a b.mlir" 2 'q!' 1
    same "$(visited)" "3 11 2"
    contains "$(<"a b.mlir")" faulty.legal
    try_batch "${PIPELINE[@]}" -- "w a b.mlir"
    same "$status" 2
    try_batch "${PIPELINE[@]}" -- 3x
    contains "$output" "3x"
}

@test "tbreak stops once, and until stops at its goal or at a breakpoint on the way" {
    batch "${PIPELINE[@]}" -- "tbreak AToB" "break kind pass" "continue 2" breakpoints 0 continue
    same "$(visited)" "4 0 4"
    lacks "${output#*breakpoint 2: }" AToB
    batch "${PIPELINE[@]}" -- "until 1" until "break line 8" "until 11" delete "until kind driver"
    same "$(grep -o '^step [0-9]*' <<<"$output" | xargs)" "step 1 step 4 step 9 step 11"
    batch "${PIPELINE[@]}" -- "until Absent"
    contains "$output" "no step on the way met pattern Absent"
    try_batch "${PIPELINE[@]}" -- 3 "until 2"
    contains "$output" "step 2 is not ahead"
}

@test "bt lists the steps, the driver, the pass and the run around a step" {
    batch "${PIPELINE[@]}" -- 6 bt
    same "$(grep -o '^#.  [a-z]* [^ ]*' <<<"$output" | paste -sd,)" \
        "#0  step 6,#1  step 5,#2  partial conversion,#3  pass faulty-convert,#4  run 0"
    contains "$output" "    at $ROOT/tests/compilers/plugin/conversion.cpp:"
}

@test "a step that replaces a function opens on the new signature" {
    write_function 80 >long.mlir
    batch long.mlir --convert-func-to-llvm -- "until op func.func" "screen 80x24"
    contains "$(grep '^▌' <<<"$output")" "llvm.func @long"
}

@test "the IR's title counts the changes above and below the view" {
    {
        write_function 40 '%dead = arith.muli %v0, %v0 : i32'
        write_function 40 '%same = arith.addi %v0, %v0 : i32 "test.use"(%same) : (i32) -> ()' | sed 's/@long/@other/'
    } >long.mlir
    title() {
        batch long.mlir --allow-unregistered-dialect --cse -- "set steps off" "diff 0 last" "$@" "screen 100x20"
        grep -o ' ~1 -2.* ─$' <<<"$output"
    }
    same "$(title top)" " ~1 -2, 3 below ─"
    same "$(title top change-next)" " ~1 -2, 2 below ─"
    same "$(title top change-next "down 30")" " ~1 -2, 1 above, 2 below ─"
    same "$(title bottom)" " ~1 -2, 1 above ─"
}

@test "the top bar keeps the innermost pass" {
    batch browse.mlir '--pass-pipeline=builtin.module(inline{default-pipeline=buffer-deallocation-simplification})' -- \
        "until pass buffer-*" "screen 84x24" "screen 66x24"
    contains "$output" " … › buffer-deallocation-simplification › @helper "
    contains "$output" $'\n …deallocation-simplification '
}

@test "the overview's bars name their dialects in colour, and are letters with NO_COLOR" {
    local overview=(-ex "goto last" -ex "passes --all" browse.mlir --buffer-deallocation-simplification)
    open_screen 160x30 "${overview[@]}"
    wait_for "ops by dialect"
    shows "▌buffer-deallocation-simplification "
    styled '\e\[3\dm[a-z]{3,} +\e\[3\dm[a-z]{2,} '
    keys Q
    wait_for "left with 0"
    tm resize-window -x 70 -y 24
    shell_line "NO_COLOR=1 $(printf '%q ' "$IRSTEP" "${overview[@]}")"
    wait_for "f=func"
    shows "▌~deallocation-simplification "
    shows ffff
}

@test "the overview's legend and headings stay in view as it scrolls" {
    irstep record -o run.irstep browse.mlir --pass-pipeline="builtin.module($(printf 'cse,%.0s' {1..40})sccp)" >/dev/null
    open_screen 80x24 -ex "passes --all" run.irstep
    wait_for "ops by dialect"
    keys G
    wait_for "▌sccp"
    shows "b=builtin"
    shows "ops by dialect"
}
