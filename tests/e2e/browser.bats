#!/usr/bin/env bats
# What the panes show, through --batch and its `screen` and `print`.

load helpers
load terminal

setup() {
    isolate
    write_browse
    write_pipeline
}

# cursor COMMAND...: the line that the IR's cursor is on after the commands.
cursor() {
    batch browse.mlir -- "set steps off" "$@" "screen 160x40"
    grep '^▌' <<<"$output" | head -n 1
}

# tree COMMAND...: the step list at the end of the pipeline, after the commands.
tree() {
    batch "${PIPELINE[@]}" -- "goto last" "focus steps" "$@" "set zoom on" "screen 60x40"
    sed -n '/^─ Steps/,/^$/p' <<<"$output" | sed '1d;$d;s/▌//' | tr -s ' ' | sed 's/^ //'
}

@test "values keep the names that they have in the source" {
    batch browse.mlir -- "print all"
    contains "$output" "%inner = arith.muli %twice, %seed : i32"
    contains "$output" "^join(%result: i32):"
}

@test "the cursor moves by lines, pages and ends" {
    contains "$(cursor "down 3")" "return %n"
    contains "$(cursor "down 3" up)" "%table"
    contains "$(cursor bottom "up 2")" "return %result"
    contains "$(cursor bottom top)" "module"
    batch browse.mlir -- "set steps off" "screen 160x10" page-down screen page-up screen
    [ "$(grep -c 'module {' <<<"$output")" = 2 ]
}

@test "search takes a regular expression, goes around the end, and opens folds" {
    contains "$(cursor 'search scf\.y.*seed')" "scf.yield %seed"
    contains "$(cursor "search return" search-next)" "return %result"
    contains "$(cursor "search return" "search-next 2")" "return %n"
    contains "$(cursor "search return" search-previous)" "return %result"
    contains "$(cursor "fold all" "search MULI|muli")" "%inner"
    try_batch browse.mlir -- "search Return"
    contains "$output" "no match for Return"
}

@test "definition follows a value, an argument, a block and a symbol" {
    contains "$(cursor "select %inner" "right 2" definition)" "%twice = "
    contains "$(cursor "select %inner" "right 3" definition)" "func.func @main"
    contains "$(cursor "search return %result" right definition)" "^join(%result"
    contains "$(cursor 'search \^left,' open)" "^left:"
    contains "$(cursor "select %called" "right 2" definition)" "func.func @helper"
}

@test "use-next and use-previous go around the users" {
    contains "$(cursor "select %twice" use-next)" "%inner"
    contains "$(cursor "select %twice" use-next use-next)" "%called"
    contains "$(cursor "select %twice" "use-next 3")" "%inner"
    contains "$(cursor "select %twice" use-previous)" "%called"
    contains "$(cursor "select @helper" use-next)" "%called"
}

@test "the jump list goes back and forth, across steps too" {
    contains "$(cursor "select %twice" "select %called" "select %table" "jump-back 2")" "%twice = "
    contains "$(cursor "select %twice" "select %called" jump-back jump-forward)" "%called = "
    batch "${PIPELINE[@]}" -- "goto 2" "goto 9" jump-back screen
    contains "$output" "IR after step 2"
}

@test "regions and functions fold" {
    batch browse.mlir -- "select %inner" fold "print all"
    contains "$output" "%picked = scf.if %flag -> (i32) {...} else {...}"
    batch browse.mlir -- "fold all" "print all"
    contains "$output" "func.func @main(%seed: i32, %flag: i1) -> i32 {...}"
    lacks "$output" "%table"
    batch browse.mlir -- "fold all" "fold all" "print all"
    contains "$output" "%table"
}

@test "a long constant is shortened, and expands" {
    batch browse.mlir -- "select %table" print
    lacks "$output" 1089
    contains "$output" "...["
    batch browse.mlir -- "select %table" expand print
    contains "$output" 1089
}

@test "a long line wraps, or scrolls to its end" {
    batch browse.mlir -- "select %table" expand "screen 80x30"
    contains "$output" "tensor<90xi32>"
    batch browse.mlir -- "select %table" expand "set wrap off" "screen 80x30"
    lacks "$output" "tensor<90xi32>"
    local right=()
    for _ in {1..40}; do right+=(right); done
    batch browse.mlir -- "select %table" expand "set wrap off" "${right[@]}" screen
    contains "$output" "tensor<90xi32>"
}

@test "a very long line is abridged, but for what is looked at" {
    printf 'func.func @wide(%s%%last: i32) {\n  return\n}\n' "$(printf '%%a%s: i32, ' {1..300})" >wide.mlir
    batch wide.mlir -- screen
    contains "$output" "more lines; 'expand' shows them"
    contains "$output" "%last"
    lacks "$output" "%a150:"
    batch wide.mlir -- "search %a150" screen
    contains "$output" "%a150:"
}

@test "a diagnostic is never cut off, and points at its operand" {
    batch invalid-same-block -- "set wrap off" "set steps off" continue "screen 36x40"
    contains "$(tr -s ' \n' ' ' <<<"${output##*IR after}")" "error: operand #0 does not dominate this use"
    batch invalid-same-block -- continue
    local use carets
    use=$(grep -B1 '\^^' <<<"$output" | head -n 1)
    carets=$(grep '\^^' <<<"$output")
    use=${use%\%*}
    carets=${carets%%^*}
    same "${#carets}" "${#use}"
}

@test "the old and the new IR stand side by side" {
    batch "${PIPELINE[@]}" -- "goto 2" "set split on" "set steps off" "screen 140x24"
    grep -q -- '- .*%sum = arith.addi.*│ ~ .*%sum = arith.addi' <<<"$output"
}

@test "the generic form and the blame gutter show on request" {
    batch "${PIPELINE[@]}" -- "goto 3" "set generic on" "set gutter on" "print all"
    grep -q '^2 .*"arith.addi"' <<<"$output"
    grep -q '^0 .*"func.return"' <<<"$output"
}

@test "change-next visits each change that is out of view" {
    batch "${PIPELINE[@]}" -- "set steps off" "diff 0 3" "screen 100x9" change-next print
    contains "$output" " below ─"
    contains "${output##*step 3  pattern}" "faulty.a %y"
}

@test "details, outline, the control-flow graph and the dominator tree are at hand" {
    batch browse.mlir -- "details %twice"
    contains "$output" "browse.mlir:6:12"
    contains "$output" "%inner = arith.muli"
    batch browse.mlir -- outline "focus report" down open print
    contains "${output##*@helper}" "func.func @main"
    batch browse.mlir -- "cfg %twice"
    contains "$output" "^join"
    batch browse.mlir -- "dominators %twice"
    contains "$output" "^left"
}

@test "a line of the findings list leads to its culprit" {
    batch invalid-same-block -- "goto last" "goto 0" findings "focus report" open "screen 100x30"
    contains "$output" "IR after step 1"
    grep -q '^▌.*faulty.use' <<<"$output"
}

@test "the step list is a tree" {
    same "$(tree)" "0 load pipeline.mlir
▾ faulty-greedy @first
▾ greedy driver @first
1 AToB faulty.a
2 AToB faulty.a
▾ faulty-greedy @second
▾ greedy driver @second
3 AToB faulty.a
4 pass cse
▾ faulty-convert
▾ partial conversion
5 ▾ BToC faulty.b
6 │ CToLegal faulty.c
7 ▾ BToC faulty.b
8 │ CToLegal faulty.c
9 ▾ BToC faulty.b
10 │ CToLegal faulty.c
11 commit"
}

@test "the step list folds" {
    same "$(tree "fold all")" "0 load pipeline.mlir
▸ faulty-greedy @first (2)
▸ faulty-greedy @second (1)
4 pass cse
▸ faulty-convert (7)"
    contains "$(tree up fold)" $'9 ▸ BToC faulty.b (2)\n11 commit'
    contains "$(tree "fold all" "up 2" right)" $'3 AToB faulty.a\n4 pass cse\n▸ faulty-convert'
}

@test "the step list filters by pass, pattern, op, function and kind" {
    local filter expected
    while IFS='|' read -r filter expected; do
        same "$(tree "filter $filter" | grep -o '^[0-9]*' | xargs)" "$expected"
    done <<'CASES'
pass faulty-greedy|1 2 3
pattern ?ToC|5 7 9
op faulty.c|6 8 10
function second|3 9 10
kind pass|4
CASES
    same "$(tree "filter @second" "filter AToB" | grep -o '^[0-9]*' | xargs)" 3
    same "$(tree "filter nothing" filter)" "$(tree)"
}

@test "moving in the step list shows steps, and a heading opens as all that it changed" {
    batch "${PIPELINE[@]}" -- "goto last" "focus steps" "up 2" screen top down open "screen 120x30"
    contains "$output" "IR after step 9"
    contains "$output" "IR after step 2, against step 0"
}

@test "no size of screen is too small" {
    local size sizes=()
    for size in 1x1 2x3 5x5 9x6 20x8 109x4 110x5; do sizes+=("screen $size" step page-down); done
    batch invalid-across-blocks -- "set split on" "set gutter on" details "${sizes[@]}" "screen 80x24"
    contains "$output" "IR after step"
}
