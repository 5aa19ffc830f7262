#!/usr/bin/env bats
# irstep export html. tests/clients/colleague.py has what each test does in the browser.

load helpers

setup() {
    isolate
}

colleague() {
    "$BUILD/venv/bin/python" "$ROOT/tests/clients/colleague.py" "$@"
}

page_data() {
    sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$1"
}

# bats test_tags=once
@test "a page leads from the finding to the diff, the source and the C++, by links and keys" {
    record_input invalid-same-block
    irstep export html run.irstep -o run.html
    colleague finding run.html
}

# bats test_tags=once
@test "names, IR and source stay text" {
    printf '%s\n' $'// <!-- <script> @DATA@ \xe2\x80\xae \xff' \
        'func.func @"</script><img src=x>"(%a: i32) -> i32 {' '%z = arith.constant 0 : i32' \
        '%s = arith.addi %a, %z : i32' 'return %s : i32' '}' >'<img src=y>.mlir'
    irstep record -o '<b>run.irstep' '<img src=y>.mlir' --canonicalize >/dev/null
    irstep export html '<b>run.irstep' -o run.html
    lacks "$(cat run.html)" '<img'
    colleague markup run.html
}

# bats test_tags=once
@test "a long run keeps the steps around its finding, says what it lacks, and stays under 5 MB" {
    command_of invalid-same-block
    { "$ROOT/tests/bench/workload" 100 200 && cat "${COMMAND[1]}"; } >long.mlir
    run -1 irstep record -o run.irstep -- "$MLIR_OPT" long.mlir "${COMMAND[@]:2:2}" \
        --pass-pipeline='builtin.module(canonicalize,convert-arith-to-llvm,faulty-greedy{patterns=UseBeforeDef})'
    run -0 irstep export html run.irstep -o run.html
    contains "$output" 'the page leaves out'
    (($(stat -c %s run.html) < 5000000))
    colleague long_run run.html
}

@test "a page has the rows of why and passes, and each step's changed lines" {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" --canonicalize --convert-scf-to-cf >/dev/null
    irstep export html run.irstep -o run.html
    same "$(page_data run.html | jq -cS '.passes[]')" "$(irstep passes --json run.irstep | jq -cS .)"
    local step
    for step in $(irstep log --json run.irstep | jq 'select(.kind != "load").step'); do
        same "$(page_data run.html | jq -r --argjson n "$step" '. as $page | .steps[] | select(.[0] == $n)
            | $page.shared[.[6][][3][]] | select(.[0] == "+" or .[0] == "~") | .[2]')" \
            "$(irstep diff run.irstep "$step" | sed -n '/^@@/,$s/^+ *//p')"
    done
    record_input legalize-all-declined
    irstep export html run.irstep -o run.html
    same "$(page_data run.html | jq -cS '.findings[]')" "$(irstep why --json run.irstep | jq -cS .)"
}

@test "huge rows are cut, and earlier formats export" {
    {
        printf 'func.func @%s(%s) {\n' "$(printf 'f%.0s' {1..100000})" "$(seq -s, -f '%%a%g: tensor<4xi8>' 20000)"
        printf 'return\n}\n'
    } >wide.mlir
    irstep record -o run.irstep wide.mlir --cse >/dev/null
    irstep export html run.irstep -o run.html
    (($(stat -c %s run.html) < 200000))
    cp "$ROOT"/tests/formats/v[12].irstep .
    for recording in v1.irstep v2.irstep; do
        irstep export html $recording -o old.html
        same "$(page_data old.html | jq '.steps | length')" "$(sqlite3 $recording 'SELECT count(*) FROM steps')"
    done
}
