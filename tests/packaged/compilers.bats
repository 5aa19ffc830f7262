#!/usr/bin/env bats
# Real compilers, as their packages install them. `scripts/test --all-versions` runs these.

load ../e2e/helpers
load ../e2e/contents
load compilers

# steps NAME: it prints what it prints alone, its pattern is a step, and nothing is an error.
steps() {
    choose "$1"
    "${ROW[@]:2}" >plain.out
    irstep record -o run.irstep -- "${ROW[@]:2}" >watched.out 2>stderr.txt
    cmp plain.out watched.out
    lacks "$(cat stderr.txt)" 'not recorded'
    contains "$(irstep log --json run.irstep | jq -r .name)" "${ROW[1]}"
    same "$(irstep why --json run.irstep | jq 'select(.severity == "error")')" ''
}

# is_true STEP FILE REPRINTER...: the snapshot is the IR that the compiler itself wrote to FILE, once
# the compiler's own MLIR has parsed and printed both.
is_true() {
    irstep show run.irstep "$1" >snapshot.mlir
    "${@:3}" snapshot.mlir >ours.txt
    "${@:3}" "$2" >theirs.txt
    (($(wc -l <theirs.txt) > 4))
    diff theirs.txt ours.txt
}

REPRINT=$BATS_TEST_DIRNAME/reprint.py

@test "Triton is stepped, its ops lead to the Python line, and its cache is named" {
    steps Triton
    local op lowering
    lowering=$(irstep log --json run.irstep | jq -s 'map(select(.passes[-1] == "tritongpu-allocate-warp-groups"))[0].step')
    is_true $((lowering - 1)) plain.out "${ROW[4]}" "$REPRINT" triton
    op=$(sqlite3 run.irstep "SELECT op_id FROM steps WHERE op = 'math.exp' LIMIT 1")
    contains "$(irstep info --step 0 run.irstep "$op")" 'weights = tl.exp('
    run -125 irstep record -o cached.irstep -- "${ROW[@]:4}"
    contains "$output" 'TRITON_ALWAYS_COMPILE=1'
}

@test "a what-if on Triton neither reads its cache nor writes to it" {
    choose Triton
    irstep record -o run.irstep -- "${ROW[@]:4}" >/dev/null
    local cached step
    cached=$(find triton -type f -exec cksum {} + | sort)
    step=$(irstep log --json run.irstep | jq -s 'map(select(.kind == "pattern"))[0].step')
    run -0 irstep --batch -ex "skip $step" -ex 'rerun --yes' run.irstep
    contains "$output" "the runs part at step $step:"
    same "$(find triton -type f -exec cksum {} + | sort)" "$cached"
}

@test "JAX is stepped" {
    steps JAX
    "${ROW[2]}" -c 'import jax, runpy, sys
norm = runpy.run_path(sys.argv[1])["norm"]
rows = jax.ShapeDtypeStruct((6, 16), "float32")
open("lowered.mlir", "w").write(jax.jit(jax.value_and_grad(norm)).lower(rows).as_text())' "${ROW[3]}"
    local step
    step=$(irstep log --json run.irstep | jq -s 'map(select(.passes[-1] == "strip-debuginfo"))[-1].step')
    is_true "$step" lowered.mlir "${ROW[2]}" "$REPRINT" jaxlib.mlir
}

@test "IREE is stepped" {
    steps IREE
    irstep record -o run.irstep -- "${ROW[@]:2}" --compile-to=executable-targets >lowered.mlir
    is_true last lowered.mlir "${ROW[2]%compile}opt"
}

# IREE copies a stream.return into another op, and leaves it to a greedy driver to convert.
@test "a healthy compile of IREE has no finding, though its IR is invalid in the middle of a pass" {
    choose IREE
    run -0 irstep check --strict -o run.irstep -- "${ROW[@]:2}"
    same "$(irstep findings --json run.irstep)" ''
    contains "$(irstep log --json run.irstep | jq -r 'select(.mid_pass).passes[-1]')" iree-hal-materialize-interfaces
}

@test "a transform script in IREE has a frame for each op, with its handles" {
    choose IREE
    cat >in.mlir <<'END'
func.func @f(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return %filled : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %fill tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
END
    irstep record -o run.irstep -- "${ROW[2]%compile}opt" in.mlir --transform-interpreter >/dev/null
    same "$(irstep log --json run.irstep | jq -c 'select(.kind == "rewrite") | [.op, .transform.location.line]')" \
        '["linalg.fill",8]'
    same "$(sqlite3 run.irstep 'SELECT count(*) FROM handles')" 5
}

@test "CIRCT is stepped" {
    steps CIRCT
    is_true last plain.out "${ROW[2]}" "$REPRINT" circt
}

@test "MLIR's Python bindings are stepped" {
    steps Bindings
    is_true last plain.out "${ROW[2]}" "$REPRINT" mlir
}

@test "torch-mlir is stepped" {
    steps Torch
    is_true last plain.out "${ROW[2]%python}torch-mlir-opt"
}

@test "Catalyst is stepped, in the program that its package starts" {
    steps Catalyst
    is_true last plain.out "${ROW[2]%python}catalyst" --tool=opt --allow-unregistered-dialect
}

# follow_advice TEXT: runs the commands that stand indented in it.
follow_advice() {
    grep -E '^  .*(\.py|irstep import)' <<<"$1" >advice.sh
    PATH=${IRSTEP%/*}:$PATH sh -e advice.sh
}

@test "CuTe DSL is stripped, and the advice saves its IR" {
    choose CuTe
    run -125 irstep record -o run.irstep -- "${ROW[@]:2}"
    contains "$output" 'which is stripped'
    follow_advice "$output"
    grep cute.print ir/*_.mlir
    grep cute.print ir/*_clean.mlir
}

@test "the advice for stripped Python bindings gives a step for each pass" {
    choose Torch
    cp -rL "${ROW[2]%/bin/*}"/lib/python3.??/site-packages/torch_mlir "${ROW[3]}" .
    strip torch_mlir/_mlir_libs/*.so
    run -125 irstep record -o run.irstep -- "${ROW[2]}" torch_layer.py
    grep -E '^  (context|pass_manager)' <<<"$output" | sed 's/^/  /' >lines.py
    sed -i '/pass_manager = /r lines.py' torch_layer.py
    follow_advice "$output"
    contains "$(irstep log log.irstep)" convert-torch-to-linalg
}

@test "Triton and JAX are stepped in one process" {
    choose Triton
    irstep record -o run.irstep -- "${ROW[@]:2:3}" -c \
        'import runpy, sys; [runpy.run_path(file) for file in sys.argv[1:]]' \
        "$ROOT"/examples/packaged/{jax_norm,triton_softmax,jax_norm}.py
    run -0 irstep log run.irstep
    contains "$output" ReduceOpConversion
    contains "$output" RewriteFunctionSignatures
}

@test "a scrubbed recording of Triton or IREE has no path, source or binary, and still parses" {
    steps Triton
    irstep scrub -o public.irstep run.irstep
    hides run.irstep public.irstep "$ROOT" site-packages TRITON_ALWAYS_COMPILE
    irstep show public.irstep 0 >first.mlir
    "${ROW[4]}" "$REPRINT" triton first.mlir >/dev/null
    steps IREE
    irstep scrub -o public.irstep run.irstep
    hides run.irstep public.irstep "$ROOT" site-packages
    contains "$(irstep show run.irstep last)" 0x7F454C46
    irstep show public.irstep last >last.mlir
    lacks "$(cat last.mlir)" 0x7F454C46
    "${ROW[2]%compile}opt" last.mlir -o /dev/null
}
