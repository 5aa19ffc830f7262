#!/usr/bin/env bats
# Passes that use no driver, and drivers that a pattern calls.

load helpers
load patched
load findings

setup() {
    isolate
    cat >in.mlir <<'END'
func.func @f(%x: i32) -> i32 {
  %first = faulty.a %x : (i32) -> i32
  %u1 = faulty.use %first : (i32) -> i32
  %second = faulty.a %u1 {wrong} : (i32) -> i32
  %u2 = faulty.use %second : (i32) -> i32
  %third = faulty.a %u2 : (i32) -> i32
  %u3 = faulty.use %third : (i32) -> i32
  return %u3 : i32
}
END
}

# steps FILTER: each step after the load.
steps() {
    irstep log --json run.irstep | jq -r "select(.step > 0) | [$1] | join(\" \")"
}

line_of() {
    grep -nF "$2" "$ROOT/tests/compilers/plugin/$1" | cut -d: -f1
}

@test "a new op, its uses and the erasure are one rewrite, and the pass keeps its step" {
    local check
    for check in full incremental; do
        explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}' --check=$check
        found
        same "$(steps '.kind, .name, .action, .op, .verdict')" "$(printf '%s\n' \
            'rewrite faulty-pass replace faulty.a valid'{,,} 'pass faulty-pass  builtin.module valid')"
        same "$(irstep diff run.irstep 2 | grep -c '^[-+] ')" 4
        same "$(irstep show run.irstep last | "$MLIR_OPT" --load-dialect-plugin="$PLUGIN")" "$(cat stdout.txt)"
    done
    contains "$(irstep blame run.irstep %u2 0)" 'replaces %second'
}

@test "a violation that survives is blamed on the rewrite where it began, and on its C++ line" {
    local check
    for check in full incremental; do
        explain_file in.mlir 'faulty-pass{action=ReplaceLate}' --check=$check
        found 'error invalid-ir rewrite faulty-pass faulty.a'
        same "$(field .step)" 2
        says "passes.cpp:$(line_of passes.cpp 'BOp made = BOp::create')"
    done
    same "$(irstep log --json run.irstep | jq 'select(.step == 2).cxx.line')" "$(line_of passes.cpp 'BOp made =')"
    contains "$(irstep blame run.irstep in.mlir:4)" 'passes.cpp:'
    contains "$(irstep info run.irstep in.mlir:4)" 'passes.cpp:'
    contains "$(irstep replay --batch -ex continue run.irstep)" 'step 2 '
}

@test "continue on a live compiler stops at that rewrite too" {
    run -0 irstep --batch -o run.irstep -ex continue in.mlir --load-dialect-plugin="$PLUGIN" \
        --load-pass-plugin="$PLUGIN" --pass-pipeline='builtin.module(faulty-pass{action=ReplaceLate})'
    contains "$output" 'step 2 '
    contains "$output" 'stopped: the IR is invalid'
}

@test "IR that is invalid only between rewrites is no finding, and continue goes past it" {
    explain_file in.mlir 'faulty-pass{action=SinkAndHoist}'
    found
    contains "$(steps '.action, .verdict')" 'move invalid'
    contains "$(irstep replay --batch -ex continue run.irstep)" 'last step'
}

@test "an op that is erased while in use is named with its user" {
    explain_file in.mlir 'faulty-pass{action=EraseInUse}'
    contains "$SUMMARY" 'error invalid-ir rewrite faulty-pass faulty.a'
    says '%second, which was destroyed' 'faulty.use'
}

@test "a rewriter's changes in place are steps" {
    explain_file in.mlir 'faulty-pass{action=Mark}'
    same "$(steps '.action, .location.line' | head -n 3)" "$(printf 'update %s\n' 2 4 6)"
}

@test "breakpoints and watches stop at rewrites" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    contains "$(irstep replay --batch -ex 'break 6' -ex continue run.irstep)" 'step 3 '
    contains "$(irstep replay --batch -ex 'watch %u2' -ex continue run.irstep)" 'step 2 '
}

@test "CSE, inlining and bufferization have a step for each place" {
    cat >in.mlir <<'END'
func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func @f(%x: i32, %t: tensor<4xi32>, %i: index) -> (i32, i32, i32, i32, tensor<4xi32>) {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.muli %x, %x : i32
  %d = func.call @twice(%b) : (i32) -> i32
  %e = func.call @twice(%c) : (i32) -> i32
  %made = tensor.insert %x into %t[%i] : tensor<4xi32>
  %changed = tensor.insert %d into %made[%i] : tensor<4xi32>
  %old = tensor.extract %made[%i] : tensor<4xi32>
  return %a, %d, %e, %old, %changed : i32, i32, i32, i32, tensor<4xi32>
}
END
    irstep record -o run.irstep in.mlir --cse >/dev/null
    same "$(steps '.action, .op' | grep -c '^replace arith.muli')" 2
    irstep record -o run.irstep in.mlir --inline=default-pipeline= >/dev/null
    same "$(steps '.action, .op' | grep -c '^inline func.call')" 2
    contains "$(irstep blame run.irstep "$(irstep blame --json run.irstep | jq 'select(.op == "arith.addi").op_id' | sort -n | tail -n 1)")" \
        'is a clone of %y'
    irstep record -o run.irstep in.mlir --one-shot-bufferize >/dev/null
    same "$(steps '.action, .op' | grep -c '^bufferize tensor.insert')" 2
    run -0 irstep log run.irstep
    contains "$output" '%made, gets a buffer of its own: tensor.insert at line 12 would overwrite it before tensor.extract at line 13 reads it'
    contains "$output" '%t, gets a buffer of its own: it would be written to, but is read-only'
}

@test "a driver that a pattern calls has steps of its own" {
    cat >in.mlir <<'END'
func.func @f() {
  faulty.c : () -> ()
  scf.execute_region {
    faulty.a : () -> ()
    scf.yield
  }
  return
}
END
    explain_file in.mlir 'faulty-greedy{patterns=CallDriver}'
    found
    same "$(steps '.name, .action')" $'CallDriver begin\nAToB \nCallDriver '
    same "$(irstep stats --json run.irstep | jq 'select(.name == "CallDriver").applied')" 1
}

@test "a conversion says which type had no conversion" {
    explain_file - 'faulty-convert{patterns=AToLegal}' <<'END'
func.func @f() {
  %odd = faulty.a : () -> i7
  return
}
END
    says 'the type converter has no conversion for i7'
}

@test "a pattern that is a local function has that function's name" {
    explain_file in.mlir 'faulty-greedy{patterns=LocalFunction}'
    contains "$(steps .name)" 'faulty::localFunction'
}

@test "a crash in a walk names the op" {
    explain crash-in-pass
    found 'error crash pass faulty-pass faulty.a'
    says 'probably working on this faulty.a' 'passes.cpp:'
}

@test "a crash in a walk or in a loop names the op in hand, and neither of its neighbours" {
    local action line
    for action in Segfault SegfaultInWalk; do
        for line in 3 4 5; do
            {
                printf 'func.func @f(%%x: i32) {\n%%v2 = arith.addi %%x, %%x : i32\n'
                printf '%%v%s = faulty.a %%v%s : (i32) -> i32\n' 3 2 4 3 5 4
                printf 'return\n}\n'
            } | sed "${line}s/faulty.a %v./faulty.a %x/" >in.mlir
            explain_file in.mlir "faulty-pass{action=$action}"
            same "$action $(field '.notes[0].location.line')" "$action $line"
        done
    done
}

@test "--timeout ends a hang, and names the op and the C++ frames" {
    explain_file in.mlir 'faulty-pass{action=Hang}' --timeout=1.5
    same "$RECORD_STATUS" 124
    found 'error loop - - faulty.a'
    says 'had not ended after 1.5 s' 'in the pass faulty-pass' '%second = faulty.a' 'PlainPass::hang'
    explain hang-in-pattern --timeout=1.5
    says 'in Hang on faulty.a' spinForever
    command_of hang-in-pattern
    run -1 irstep check --timeout=1.5 -- "${COMMAND[@]}"
    run -125 irstep check --timeout=-1 -- "${COMMAND[@]}"
}

@test "code opens the C++ line in the editor" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    EDITOR='echo opened' VISUAL='' run -0 irstep replay --batch -ex 'goto 1' -ex 'select faulty.b' -ex code run.irstep
    contains "$output" "opened +$(line_of passes.cpp 'BOp made =') $ROOT/tests/compilers/plugin/passes.cpp"
}

@test "a line of C++ is a breakpoint, and one that changes nothing names its neighbours" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    local line
    line=$(line_of passes.cpp 'BOp made =')
    run -0 irstep --batch -ex "break plugin/passes.cpp:$line" -ex 'continue 2' run.irstep
    contains "$output" "step 2  rewrite"
    same "$(irstep log --json --where "passes.cpp:$line" run.irstep | jq .step | xargs)" "1 2 3"
    run -0 irstep --batch -ex "break passes.cpp:1" -ex "break absent.cpp:$line" -ex continue run.irstep
    contains "$output" "the nearest line there that changed the IR is $line"
    contains "$output" "was it compiled with -g?"
}

@test "compare gives each side's line of C++" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    mv run.irstep fixed.irstep
    explain_file in.mlir 'faulty-pass{action=ReplaceLate}'
    same "$(irstep compare --json fixed.irstep run.irstep | jq '.a.cxx.line, .b.cxx.line' | uniq)" \
        "$(line_of passes.cpp 'BOp made =')"
    contains "$(irstep compare fixed.irstep run.irstep)" "  at $ROOT/tests/compilers/plugin/passes.cpp:"
}

@test "sources keeps a file of C++, which code shows where it is gone" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    cp "$ROOT/tests/compilers/plugin/passes.cpp" own.cpp
    sqlite3 run.irstep "UPDATE cxx_lines SET file = '$PWD/own.cpp'"
    same "$(irstep sources --json --keep run.irstep own.cpp | jq -r .origin)" kept
    rm own.cpp
    run -0 irstep --batch -ex 1 -ex 'select faulty.b' -ex code run.irstep
    contains "$(grep '^>' <<<"$output")" 'BOp made ='
}

@test "gdb stops at the C++ line of a rewrite" {
    explain_file in.mlir 'faulty-pass{action=ReplaceLateFixed}'
    run -0 irstep replay --batch -ex 'set debugger gdb -q -batch' -ex 'gdb --yes 2' run.irstep
    contains "$output" 'BOp made = BOp::create'
}
