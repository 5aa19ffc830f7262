#!/usr/bin/env bats
# What lasts from one run of the compiler to the next, and what `continue` learns by running on.

load helpers
load terminal

setup() {
    isolate
    write_pipeline
}

@test "a watch follows its op into a run whose input has been edited" {
    # The second run has one more function at the start, so every op has another number.
    cat >compiler <<SCRIPT
#!/bin/sh
[ ! -f ran ] || sed -i '1i func.func private @added(%z: i32) -> i32 { return %z : i32 }' pipeline.mlir
touch ran
exec "$MLIR_OPT" "\$@"
SCRIPT
    chmod +x compiler
    run -0 irstep --batch -ex "watch %called" -ex continue -ex "goto 0" -ex rerun -ex continue \
        -- ./compiler "${PIPELINE[@]}"
    contains "$(<pipeline.mlir)" @added
    contains "${output##*reran}" "pattern AToB on faulty.a  pipeline.mlir:9:"
    [ "$(grep -c '^breakpoint 1: watch %called' <<<"$output")" = 2 ]
}

@test "a watch on an op that a pattern made finds it again after a skip, or says that it is not made" {
    batch "${PIPELINE[@]}" -- "goto 3" "watch pipeline.mlir:8" "skip 1" continue
    same "$(visited)" "3 0 2"
    contains "$output" "breakpoint 1: watch"
    batch "${PIPELINE[@]}" -- "goto 3" "watch pipeline.mlir:8" "skip 3" continue breakpoints
    lacks "$output" $'\nbreakpoint 1: watch'
    contains "$output" "(this run has not made that op)"
}

@test "one RUN line after another can be taken at the prompt" {
    printf '// RUN: mlir-opt %%s --%s\n' cse symbol-dce >test.mlir
    echo 'func.func private @f()' >>test.mlir
    batch test.mlir -- "run 1" step "run 2" step "run 1" step run
    same "$(grep -oE '^step 1  (pass|rewrite) [a-z-]*' <<<"$output" | cut -d' ' -f5 | xargs)" "cse symbol-dce cse cse"
    contains "$output" "mlir-opt %s --symbol-dce"
}

@test "continue warns of a pattern whose invalid IR heals, and says where" {
    batch invalid-heals -o run.irstep -- continue why
    local live=${output%$'\n'irstep: recorded in*}
    same "$(visited)" 1
    contains "$output" "warning: the IR is invalid after this step, but heals at step 2"
    contains "$output" "warning[invalid-ir]"
    lacks "$output" "error"
    batch run.irstep -- continue why
    same "$output" "$live"
}

@test "continue goes past a pass that has invalid IR only while it works" {
    batch "$INPUTS/legalize-no-pattern.mlir" "${PIPELINE[@]:1:2}" -o run.irstep \
        '--pass-pipeline=builtin.module(faulty-convert{patterns=AToLegal duplicate=true})' -- continue
    contains "$(irstep log run.irstep)" "[mid-pass]"
    contains "$output" "last step: the compiler exited with status 0"
    lacks "$output" "invalid"
}

# bats test_tags=once
@test "continue warns of invalid IR that a compiler which hangs may yet heal" {
    cat >hang.mlir <<'MLIR'
func.func @main(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  %user = faulty.use %made : (i32) -> i32
  return %user : i32
}
func.func @hangs(%x: i32) -> i32 {
  %made = faulty.a %x : (i32) -> i32
  return %made : i32
}
MLIR
    batch hang.mlir "${PIPELINE[@]:1:2}" --verify-each=false -- continue
}
