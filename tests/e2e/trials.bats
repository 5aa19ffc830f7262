#!/usr/bin/env bats
# Trials are forks of a compiler that has started once, or else new processes.

load helpers

setup() {
    isolate
    irstep record -o run.irstep -- "$MLIR_OPT" "$ROOT/examples/tour.mlir" --canonicalize >/dev/null
}

# starts TOOL: reduces with it into test.mlir, and sets TRIALS and how often MLIR_OPT was STARTED.
starts() {
    strace -f -qq -o trace -e trace=execve -e status=successful -e signal=none -E ASAN_OPTIONS=detect_leaks=0 \
        "$IRSTEP" reduce --yes --json -j1 --tool "$1" -o test.mlir run.irstep 1 >row.json
    TRIALS=$(jq .trials row.json)
    STARTED=$(grep -c "execve(\"$(command -v "$MLIR_OPT")\"" trace)
}

# bats test_tags=once
@test "a compiler is forked for each candidate, and a script that starts it gives the same test" {
    starts "$MLIR_OPT"
    [ "$STARTED" -lt "$TRIALS" ]
    sed 1d test.mlir >forked.mlir

    printf '#!/bin/sh\nexec %q "$@"\n' "$MLIR_OPT" >script-opt
    chmod +x script-opt
    starts ./script-opt
    [ "$STARTED" -ge "$TRIALS" ]
    same "$(sed 1d test.mlir)" "$(cat forked.mlir)"
}

@test "a fork guesses the op of a crash as a new process does" {
    cat >in.mlir <<'END'
func.func @f(%n: index) -> index {
  %c5 = arith.constant 5 : index
  %0 = arith.remui %n, %c5 : index
  %1 = affine.apply affine_map<(d0) -> (d0 floordiv 0)>(%0)
  return %1 : index
}
END
    run irstep record -o run.irstep in.mlir --arith-int-range-narrowing=int-bitwidths-supported=32
    ((status > 128)) || skip 'a division by zero does not crash here'
    run -0 irstep repro --yes -o test.mlir run.irstep
    contains "$output" 'irstep: confirmed'
}
