#!/usr/bin/env bats
# A reduced miscompile has the fault that was found.

load helpers
load miscompile
load lit

setup() {
    isolate
}

# bats test_tags=once
@test "reduce runs the test that found it, once the user agrees" {
    cat >has-no-shift <<'END'
#!/bin/sh
! grep -q '"arith.shrsi"' "$1"
END
    chmod +x has-no-shift
    record_miscompile "$ROOT/examples/average.mlir"
    irstep bisect --generic run.irstep -- ./has-no-shift {} >/dev/null
    run -2 irstep reduce run.irstep </dev/null
    contains "$output" $'the test that found the miscompile:\n'"  $PWD/has-no-shift"
    run -0 irstep reduce --yes -o test.mlir run.irstep
    same "$(grep -v '^//' test.mlir | grep -o 'arith\.[a-z]*' | xargs)" "arith.constant arith.divsi"
    contains "$(head -1 test.mlir)" "--mlir-print-op-generic > %t && $PWD/has-no-shift %t"
    run -1 lit
    sed -i -E '1s/faulty-miscompile(\{[^}]*\})?/faulty-miscompile{fixed=true}/' test.mlir
    lit
}

# With bounds that are arguments it would be a loop that the input cannot have.
# bats test_tags=once
@test "the rewritten op keeps its constants, and the sources of its indices" {
    cat >in.mlir <<'END'
func.func @f(%m: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  %square = arith.muli %x, %x : i32
  scf.for %i = %c0 to %size step %c1 {
    memref.store %square, %m[%i] : memref<?xi32>
  } {dead}
  return
}
END
    # shellcheck disable=SC2016
    echo 'grep -q scf.for "$1"' >has-loop
    record_miscompile in.mlir
    irstep bisect run.irstep -- sh has-loop {} >/dev/null
    run -0 irstep reduce --yes -o test.mlir run.irstep
    same "$(grep -v '^//' test.mlir | grep -oE '(arith|memref|scf)\.[a-z]*' | sort -u | xargs)" \
        'arith.constant memref.dim memref.store scf.for'
    contains "$(<test.mlir)" '= %c0 to %dim step %c1'
}
