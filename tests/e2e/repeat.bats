#!/usr/bin/env bats
# check --repeat and irstep repeat, on a pass that goes through ops in the order of their addresses.

load helpers

setup() {
    isolate
    printf 'func.func @%s(%%x: i32) {
  %%0 = faulty.a %%x {first} : (i32) -> i32
  %%1 = faulty.a %%x {second} : (i32) -> i32
  return
}\n' f g >in.mlir
    OPT=("$MLIR_OPT" --load-dialect-plugin="$PLUGIN" --load-pass-plugin="$PLUGIN")
}

# check_passes PIPELINE [OPTION...]
check_passes() {
    run --separate-stderr irstep check --json --repeat=12 "${@:2}" -- "${OPT[@]}" in.mlir \
        --pass-pipeline="builtin.module($1)"
}

@test "an order by address is found, with its step and its line of C++" {
    check_passes 'cse,func.func(faulty-pass{action=UseByAddress}),canonicalize' -o run.irstep
    same "$status" 1
    same "$(jq -c '[.kind, .passes, .facts.difference, (.cxx.function | test("useAll"))]' <<<"$output")" \
        '["nondeterminism",["faulty-pass"],"output",true]'
    contains "$(irstep why run.irstep)" 'the rerun has'
    contains "$(irstep --batch -ex 'rerun --yes' run.irstep)" "unknown until 'repeat' runs it again"
}

# shellcheck disable=SC2154 # run sets stderr
@test "a compile that does not vary passes, and is told what that leaves out" {
    check_passes 'faulty-pass{action=UseByAddressFixed}' --repeat=2
    same "$status $output" '0 '
    contains "$stderr" 'the same in 2 reruns'
    contains "$stderr" 'Races between threads are not seen'
}

@test "a difference that is undone is no finding, and does not take the blame for one that lasts" {
    check_passes 'faulty-pass{action=UseByAddressAndUndo}' --repeat=2
    same "$status $output" '0 '
    check_passes 'faulty-pass{action=UseByAddressAndUndo},cse,faulty-pass{action=UseByAddress}' -o run.irstep
    same "$(jq '.step' <<<"$output" | xargs -I{} jq -n "{} > $(irstep passes --json run.irstep |
        jq 'select(.name == "cse").last_step')")" true
}

@test "a difference in one function that a later pass undoes does not hide one in another" {
    {
        echo 'func.func @f(%x: i32) attributes {passes = "faulty-pass{action=UseByAddress}"} {
  %no = arith.constant false
  scf.if %no {
    %0 = faulty.a %x {first} : (i32) -> i32
    %1 = faulty.a %x {second} : (i32) -> i32
  }
  return
}'
        sed -n '/@g/,$p' in.mlir | sed '1s/{$/attributes {passes = "cse,faulty-pass{action=UseByAddress}"} {/'
    } >two.mlir
    mv two.mlir in.mlir
    check_passes 'func.func(faulty-pass{action=RunOwnPipeline}),canonicalize'
    same "$(jq -c '[.symbol, .passes]' <<<"$output")" '["g",["faulty-pass","faulty-pass"]]'
}

@test "an input that varies is not put down to a pass, and one that only changed is no finding" {
    # shellcheck disable=SC2016
    run -1 --separate-stderr irstep check --json --repeat=1 -- sh -c \
        'echo "module attributes {a.pid = $$} {}" | "$0" --cse' "$MLIR_OPT"
    same "$(jq -c '[.step_kind, .facts.difference]' <<<"$output")" '["load","input"]'
    echo 'module {}' >empty.mlir
    irstep record -o run.irstep empty.mlir --cse >/dev/null
    echo 'module @other {}' >empty.mlir
    run -2 irstep repeat --yes run.irstep
    contains "$output" 'the reruns agree with each other'
}

@test "the reruns leave the output of the first run" {
    # shellcheck disable=SC2016
    irstep check --repeat=2 -- sh -c 'echo "layout ${IRSTEP_LAYOUT:-0}" >out; "$0" "$1" --cse' \
        "$MLIR_OPT" "$ROOT/examples/tour.mlir"
    same "$(cat out)" 'layout 0'
}

@test "a bad count, or an input that cannot be read again, is refused" {
    local count
    for count in 0 -1 1001 many; do
        run -125 irstep check --repeat="$count" "$ROOT/examples/tour.mlir" --cse
    done
    run -125 irstep check --repeat=2 - --cse <"$ROOT/examples/tour.mlir"
    contains "$output" 'needs a file'
}

# bats test_tags=once
@test "repeat asks first and stores its finding, which reduce keeps" {
    irstep record -o run.irstep -- "${OPT[@]}" in.mlir \
        --pass-pipeline='builtin.module(cse,func.func(faulty-pass{action=UseByAddress}))' >/dev/null
    run -2 irstep repeat run.irstep </dev/null
    contains "$output" '--yes'
    same "$(irstep repeat --yes --json run.irstep | jq -r .kind)" nondeterminism
    irstep reduce --yes --json run.irstep >reduced.json
    same "$(jq -c '[.confirmed, .symptom, (.run | test("check --repeat")),
        (.text | [scan("faulty\\.a\\b")] | length)]' reduced.json)" '[true,"check",true,2]'
}
