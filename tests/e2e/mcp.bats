#!/usr/bin/env bats
# irstep mcp. tests/clients/agent.py has the client's side of each test.

load helpers

setup() {
    isolate
}

agent() {
    IRSTEP=$IRSTEP "$BUILD/venv/bin/python" "$ROOT/tests/clients/agent.py" "$@"
}

@test "each question is a tool, with a schema from its descriptor" {
    agent schemas
}

@test "an agent gets from a failure to a test, and its mistakes get errors" {
    command_of invalid-same-block
    agent route "${COMMAND[@]}"
}

@test "a long answer and a huge row come in pages that add up to the whole" {
    record_input long-count-down RUN --max-steps=900
    mv run.irstep long.irstep
    {
        printf 'func.func @"π"() attributes {text = "%s", list = [%s]} {\n' \
            "$(printf '\\\\ é%.0s' {1..4000})" "$(seq -s, 5000)"
        printf '%%c%d = arith.constant 1 : i32\n' {1..900}
        printf 'return\n}\n'
    } >wide.mlir
    irstep record -o wide.irstep wide.mlir --symbol-dce >/dev/null
    agent paging
}

@test "a stored command or a RUN line runs only if the call agrees" {
    command_of invalid-same-block
    printf '#!/bin/sh\necho ran >>"%s/runs"\nexec "%s" "$@"\n' "$PWD" "$MLIR_OPT" >my-opt
    chmod +x my-opt
    echo "// RUN: $PWD/my-opt %s --cse" >lit.mlir
    agent consent "$PWD/my-opt" "${COMMAND[@]:1}"
}

@test "a compiler can neither read the client's requests nor write to it" {
    command_of invalid-same-block
    agent streams "${COMMAND[@]}"
}

@test "a long compile reports progress, and cancelling it ends the compiler" {
    command_of hang-in-fold
    agent cancelling "${COMMAND[@]}"
}

@test "a bad message gets an error, and the server goes on" {
    record_input invalid-same-block
    printf '%s\r\n' 'not json' '[]' '' '{"id":1,"method":"absent"}' '{"method":"absent"}' \
        '{"id":2,"method":"tools/call","params":{"name":"absent"}}' \
        '{"id":3,"method":"tools/call","params":{"name":"why","arguments":[]}}' \
        '{"id":"a","method":"tools/call","params":{"name":"why","arguments":{"recording":"run.irstep"}}}' |
        irstep mcp >replies.json
    same "$(jq -c '[.id, .error.code // .result.structuredContent.rows[0].kind]' replies.json)" \
        "$(printf '%s\n' '[null,-32700]' '[null,-32600]' '[1,-32601]' '[2,-32602]' '[3,-32602]' \
            '["a","invalid-ir"]')"
}
