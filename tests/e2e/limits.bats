#!/usr/bin/env bats
# The sizes that docs/format.md promises.

load helpers

setup() {
    isolate
}

# same_ir_as_compiler: the last step of run.irstep, read by MLIR, is what out.mlir holds.
same_ir_as_compiler() {
    irstep show run.irstep last | "$MLIR_OPT" --allow-unregistered-dialect "$@" | cmp - out.mlir
}

nested() {
    awk -v depth="$1" 'BEGIN {
        print "func.func @deep(%x: i32) {"
        for (i = 0; i < depth; i++) print "\"t.nest\"() ({"
        print "%0 = arith.constant 0 : i32\n%1 = arith.addi %x, %0 : i32\n\"t.use\"(%1) : (i32) -> ()"
        for (i = 0; i < depth; i++) print "}) : () -> ()"
        print "return }"
    }'
}

# bats test_tags=once
@test "10,000 nested regions" {
    nested 10000 >in.mlir
    # MLIR's own parser recurses, and needs this.
    ulimit -s 1000000 || skip 'the stack cannot grow here'
    irstep record -o run.irstep in.mlir --allow-unregistered-dialect --canonicalize \
        --mlir-disable-threading >out.mlir
    same "$(irstep log --json run.irstep | jq -r .verdict | sort -u)" valid
    same_ir_as_compiler --mlir-disable-threading
    ulimit -s 1024
    contains "$(irstep diff -U 0 run.irstep 0 last | tr -s ' ')" '+ "t.use"(%x)'
    irstep replay --batch -ex 'goto last' -ex 'select t.use' -ex details -ex screen run.irstep
    (echo '// -----// IR Dump After Pass //----- //' && cat out.mlir) | irstep import -o log.irstep
    same "$(irstep show log.irstep last | grep -c t.nest)" 10000
}

@test "an op with 100,000 operands" {
    awk 'BEGIN {
        print "func.func @wide(%x: i32) {\n%0 = arith.constant 0 : i32\n%1 = arith.addi %x, %0 : i32"
        printf "\"t.wide\"(%%1"
        for (i = 1; i < 100000; i++) printf ", %%1"
        printf ") : (i32"
        for (i = 1; i < 100000; i++) printf ", i32"
        print ") -> ()\nreturn }"
    }' >in.mlir
    irstep record -o run.irstep in.mlir --allow-unregistered-dialect --canonicalize >out.mlir
    same_ir_as_compiler
    same "$(irstep diff run.irstep 0 last | grep '^+ ' | grep -o %x | wc -l)" 100000
    contains "$(irstep replay --batch -ex 'goto last' -ex screen run.irstep)" '"t.wide"(%x, %x'
}

# bats test_tags=once
@test "a constant of 100 MB is stored once, and read only when it is printed whole" {
    {
        printf 'func.func @big(%%x: i32) -> (tensor<100000000xi8>, i32) {\n'
        printf '%%c = arith.constant dense<"0x'
        seq 100000000 | tr '\n' A | head -c 200000000
        printf '"> : tensor<100000000xi8>\n%%0 = arith.constant 0 : i32\n'
        printf '%%1 = arith.addi %%x, %%0 : i32\nreturn %%c, %%1 : tensor<100000000xi8>, i32 }\n'
    } >in.mlir
    irstep record -o run.irstep in.mlir --canonicalize --cse >out.mlir
    same_ir_as_compiler
    same "$(sqlite3 run.irstep 'SELECT count(DISTINCT hash) FROM weights')" 1
    (($(stat -c %s run.irstep) < 105000000))
    sqlite3 run.irstep 'DELETE FROM weights WHERE part = 7'
    contains "$(irstep diff run.irstep 0 last)" '...[200.0MB]'
    run -2 irstep show run.irstep last
    contains "$output" 'is not whole'
}

@test "a weight that is reshaped, and a resource, are stored once and printed as MLIR prints them" {
    local digits type
    digits=$(seq 100000 | tr '\n' B | head -c 32768)
    {
        for type in 4096xi32 64x64xf32 2048xcomplex\<f32\> 2048xindex; do
            echo "\"t.w\"() {v = dense<\"0x$digits\"> : tensor<$type>} : () -> ()"
        done
        echo "memref.global @g : memref<4096xi32> = dense<\"0x$digits\">"
        echo '"t.w"() {v = dense_resource<w> : tensor<4096xi32>} : () -> ()'
        echo "{-# dialect_resources: { builtin: { w: \"0x04000000$digits\" } } #-}"
    } >in.mlir
    irstep record -o run.irstep in.mlir --allow-unregistered-dialect --canonicalize >out.mlir
    same_ir_as_compiler
    same "$(sqlite3 run.irstep 'SELECT count(*) FROM weights UNION ALL SELECT count(*) FROM large_terms')" $'1\n0'
}

@test "a step that replaces one operand of a wide op stores that operand alone" {
    local pass
    awk 'BEGIN {
        print "func.func @f(%x: i32, %y: i32) -> tensor<400xi32> {\n%z = arith.constant 0 : i32"
        for (i = 0; i < 200; i++) print "%a" i " = arith.addi " (i % 3 ? "%x" : "%y") ", %z : i32"
        for (i = 0; i < 400; i++) all = all (i ? ", " : "") "%a" (i * 7) % 200
        print "%t = tensor.from_elements " all " : tensor<400xi32>\nreturn %t : tensor<400xi32>\n}"
    }' >in.mlir
    for pass in --cse --canonicalize; do
        irstep record -o run.irstep --check=incremental in.mlir $pass >out.mlir
        same_ir_as_compiler
        same "$(irstep why --json run.irstep)" ''
        contains "$(irstep diff run.irstep 100)" 'tensor.from_elements'
    done
    irstep record -o full.irstep --check=full in.mlir --canonicalize >out.mlir
    same "$(irstep show run.irstep 100)" "$(irstep show full.irstep 100)"
    sqlite3 run.irstep "SELECT writefile(first_step || '.zst', data) FROM edits" >/dev/null
    (($(zstd -dc ./*.zst | wc -c) < 20000))
}
