#!/usr/bin/env bats
# The time and the order of passes, and where blame has to guess.

load helpers
load terminal

setup() {
    isolate
    cat >one.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %0 = faulty.a %x : (i32) -> i32
  return %0 : i32
}
END
}

teardown() {
    close_terminal
}

# run_passes FILE PIPELINE [OPTION...]
run_passes() {
    irstep record -o run.irstep "${@:3}" -- "$MLIR_OPT" --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN" "$1" --pass-pipeline="builtin.module($2)" >/dev/null
}

# The pass sleeps for 200 ms before it changes anything. Only lower bounds can be asserted.
@test "a pass's time outside its steps is in passes, stats and the trace" {
    run_passes one.mlir 'faulty-pass{action=SleepAndMark},cse'
    same "$(irstep passes --json run.irstep | jq -c 'select(.name == "faulty-pass") |
        [.nanoseconds >= 19e7, .partly_timed]')" '[true,false]'
    same "$(irstep stats --json run.irstep | jq -c 'select(.name == "faulty-pass") |
        [.kind, .attempts, .nanoseconds >= 19e7]')" '["pass",0,true]'
    local length
    length=$(irstep export trace run.irstep | jq 'reduce .traceEvents[] as $event ({open: []};
        if $event.ph == "B" then .open += [$event]
        elif $event.ph == "E" then .open[-1] as $begin | .open |= .[:-1]
            | if $begin.name == "faulty-pass" then .length = $event.ts - $begin.ts else . end
        else . end) | .length * 1000 | round')
    same "$length" "$(irstep passes --json run.irstep | jq -s '.[0].nanoseconds')"
}

@test "a slow pass is listed even if it changed nothing" {
    echo 'func.func private @f()' >empty.mlir
    run_passes empty.mlir 'faulty-pass{action=SleepAndMark}'
    [[ $(irstep passes run.irstep) =~ faulty-pass\ +2\ +2 ]]
}

@test "a pass that is stopped has the time that it took until then" {
    sed -i 's/faulty.a %x/& {wrong}/' one.mlir
    run ! run_passes one.mlir 'faulty-pass{action=Hang}' --timeout 3
    same "$(irstep passes --json run.irstep | jq -c '[.nanoseconds > 0, .partly_timed]')" '[true,false]'
}

has_pattern_step() {
    irstep log --json run.irstep 2>/dev/null | grep -q '"kind":"pattern"'
}

finished() {
    [ "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'state'")" = finished ]
}

@test "a pause is no part of a pass's time" {
    open_input 120x24 healthy-replace-op -o run.irstep
    local began=$EPOCHREALTIME
    keys s
    eventually has_pattern_step
    sleep 1 # the pause
    enter continue
    eventually finished
    same "$(irstep passes --json run.irstep | jq ".nanoseconds / 1e9 < $EPOCHREALTIME - $began - 1")" true
}

@test "an older recording has the time of its steps, and says so" {
    same "$(irstep passes --json "$ROOT/tests/formats/v2.irstep" |
        jq -s 'all(.partly_timed) and any(.nanoseconds > 0)')" true
    contains "$(irstep passes "$ROOT/tests/formats/v2.irstep")" '>0.'
}

@test "ops that get different pipelines have each listed in its own order" {
    local name pipelines=('cse,faulty-pass{action=Mark}' 'faulty-walk{patterns=AToB},cse,canonicalize')
    for name in 0 1 2; do
        sed "s/@f(%x: i32) -> i32/@f$name(%x: i32) -> i32 attributes {passes = \"${pipelines[name % 2]}\"}/" one.mlir
    done >three.mlir
    run_passes three.mlir 'func.func(sccp,faulty-pass{action=RunOwnPipeline},canonicalize)'
    same "$(irstep passes --json run.irstep | jq -r '"\(.name) \(.times) \(.only_on // [] | join(","))"')" \
        "$(printf '%s\n' 'sccp 3 ' 'cse 2 f0,f2' 'faulty-pass 2 f0,f2' 'faulty-walk 1 f1' 'cse 1 f1' \
            'canonicalize 1 f1' 'faulty-pass 3 ' 'canonicalize 3 ')"
    contains "$(irstep passes run.irstep)" $'only on @f0 and 1 more:\n| faulty-pass'
}

@test "a pass on a module comes twice if it runs before and after its functions' passes" {
    printf 'module @m%s {\n%s\n}\n' 0 "$(cat one.mlir)" 1 "$(cat one.mlir)" >nested.mlir
    run_passes nested.mlir 'builtin.module(cse,func.func(sccp),cse)'
    same "$(irstep passes --json run.irstep | jq -r '"\(.name):\(.times)"' | xargs)" 'cse:2 sccp:2 cse:2'
}

@test "blame passes over a sibling with the same location, and says that it guesses" {
    cat >sibling.mlir <<'END'
func.func @f(%x: i32, %y: i32) {
  %mask = faulty.b %y : (i32) -> i32 loc("kernel.py":7:1)
  faulty.a %x, %mask : (i32, i32) -> () loc("kernel.py":7:1)
  return
}
END
    run_passes sibling.mlir 'faulty-pass{action=CastFirstOperand}'
    local cast
    cast=$(irstep blame --json run.irstep | jq 'select(.created > 0).op_id')
    same "$(irstep blame --json run.irstep "$cast" | jq -r '"\(.event) \(.op) \(.kinship) \(.guess)"')" \
        $'created faulty.b location true\nloaded faulty.a null true'
    contains "$(irstep blame run.irstep "$cast")" 'is a guess'
    same "$(irstep became --json run.irstep faulty.a | jq -r '"\(.op) \(.guess)"' | xargs)" \
        'faulty.b true faulty.a false'
    same "$(irstep became --json run.irstep %mask | jq -r .kinship)" itself
    same "$(irstep became --json run.irstep kernel.py:7 | jq -s 'length, any(.guess)' | xargs)" '3 false'
}
