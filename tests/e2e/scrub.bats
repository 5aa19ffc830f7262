#!/usr/bin/env bats
# irstep scrub

load helpers
load contents
load miscompile

setup() {
    isolate
    mkdir 'Top Secret é' && cd 'Top Secret é' || return
}

# The floats all start with 7.654, and the integers with 87650.
write_model() {
    local floats integers hex
    floats=$(seq -s, -f '7.654%g' 40) integers=$(seq -s, 8765001 8765080)
    hex=$(printf '57454947%.0s' {1..4095})48545321
    cat >model.mlir <<MLIR
// A private comment.
memref.global constant @table : memref<4096xf32> = dense<"0x$hex">
memref.global constant @turns : memref<2048xcomplex<f32>> = dense<"0x$hex">
llvm.mlir.global constant @file("/home/alice/my notes.txt\\00")
llvm.mlir.global constant @bytes("\\01\\02RAW-BYTES-OF-A-MODEL")
func.func private @_QX$(printf /home/alice/a.f90 | od -An -tx1 | tr -d ' \n' | tr a-f A-F)()
func.func @main() -> (tensor<40xf32>, tensor<2xf32>, tensor<80xi32>, tensor<4096xf32>, tensor<2xf32>,
    tensor<9xf32>, tensor<2048xcomplex<f32>>, tensor<3xi32>, f32) attributes {
    list = [$floats], array = array<i32: $integers>, pair = array<f32: 7.65412, 7.65413>,
    words = dense<[$(seq -s, -f '"vocabulary%g"' 20)]> : tensor<20x!llvm.ptr>,
    scales = !quant.uniform<i8:f32:0, {7.6541:1, 7.6542:2, 7.6543:3}>,
    config = "$(printf 'LONG-STRING %.0s' {1..100})", home = "see ~/alice/plans and C:\\\\alice\\\\plans",
    debug = #llvm.di_file<"k.c" in "$PWD">, name = "jit(f)/while/add"} {
  %a = arith.constant dense<[$floats]> : tensor<40xf32>
  %sum = arith.addf %a, %a : tensor<40xf32> loc(callsite("f"("/home/alice/net.py":3:4) at "/opt/alice lib/b.py":1:1))
  %b = arith.constant dense<[7.65498, 7.65499]> : tensor<2xf32> loc("/home/alice/net.py":7:1)
  %c = arith.constant dense<[$integers]> : tensor<80xi32>
  %d = arith.constant dense<"0x$hex"> : tensor<4096xf32>
  %e = arith.constant dense_resource<blob> : tensor<2xf32>
  %f = arith.constant sparse<[[1], [4]], [7.65471, 7.65472]> : tensor<9xf32>
  %g = arith.constant dense<"0x$hex"> : tensor<2048xcomplex<f32>>
  %shape = arith.constant dense<[3, 1, 2]> : tensor<3xi32>
  %scalar = arith.constant 2.5 : f32
  return %sum, %b, %c, %d, %e, %f, %g, %shape, %scalar : tensor<40xf32>, tensor<2xf32>, tensor<80xi32>,
    tensor<4096xf32>, tensor<2xf32>, tensor<9xf32>, tensor<2048xcomplex<f32>>, tensor<3xi32>, f32
}
{-# dialect_resources: { builtin: { blob: "0x04000000ABCDEF01ABCDEF02" } } #-}
MLIR
}

MODEL_SECRETS=(7.654 87650 1.5308 ABCDEF01 vocabulary LONG-STRING RAW-BYTES alice 616C696365 'Top Secret')

steps_of() {
    irstep log --all --json "$1" | jq -c '[.step, .kind, (.name | sub(".*/"; "")), .op, .op_id, .passes, .verdict]'
}

every_step_parses() {
    local step
    for step in $(irstep log --json "$1" | jq .step); do
        irstep show "$1" "$step" && echo '// -----'
        irstep show --generic "$1" "$step" && echo '// -----'
    done >steps.mlir
    "$MLIR_OPT" --split-input-file steps.mlir -o /dev/null
}

@test "no weight, source, path or variable is left, and every step still parses" {
    write_model
    irstep record -o run.irstep -- env -u UNSET_NAME PROJECT=moonshot "$MLIR_OPT" "$PWD/model.mlir" \
        --pass-pipeline="builtin.module(canonicalize,snapshot-op-locations{filename=\"$PWD/snap.mlir\"})" \
        --mlir-print-ir-after-all -o "$PWD/out.mlir" 2>/dev/null
    irstep --batch -ex "note see $PWD/plan.txt" run.irstep
    run -0 irstep scrub -o public.irstep run.irstep
    contains "$output" 'model.mlir'
    hides run.irstep public.irstep "${MODEL_SECRETS[@]}" WEIGHTS 'A private comment' moonshot \
        UNSET_NAME "${BATS_TEST_TMPDIR%/*}" "${MLIR_OPT%/*}"
    run ! grep -a 57454947 after.bin
    same "$(steps_of public.irstep)" "$(steps_of run.irstep)"
    every_step_parses public.irstep
    local last
    last=$(irstep show public.irstep last)
    contains "$last" 'dense<[3, 1, 2]> : tensor<3xi32>'
    contains "$last" '2.500000e+00 : f32'
    contains "$last" 'dense<0.0> : tensor<4096xf32>'
    contains "$last" 'jit(f)/while/add'
    [[ $(irstep info --json --step 0 public.irstep %b | jq -r .location.file) == folder*/net.py ]]
    contains "$(irstep log public.irstep 2>&1)" 'is scrubbed'
}

@test "the page and the report of a scrubbed copy take no source from the disk" {
    sed 's|faulty.a %x.*|& // moonshot|' "$INPUTS/invalid-same-block.mlir" >invalid-same-block.mlir
    command_of invalid-same-block
    run -1 irstep record -o run.irstep -- "${COMMAND[@]/#$INPUTS\//}"
    irstep scrub -o public.irstep run.irstep >/dev/null
    contains "$(irstep why --markdown run.irstep)" moonshot
    lacks "$(irstep why --markdown public.irstep)" moonshot
    irstep export html public.irstep -o page.html
    lacks "$(<page.html)" moonshot
}

@test "an imported log is scrubbed too" {
    write_model
    "$MLIR_OPT" model.mlir --cse --canonicalize --mlir-print-ir-after-all --mlir-print-debuginfo \
        --mlir-print-ir-module-scope --mlir-disable-threading -o /dev/null 2>log.txt
    irstep import -o run.irstep "$PWD/log.txt"
    irstep scrub -o public.irstep run.irstep
    hides run.irstep public.irstep "${MODEL_SECRETS[@]}" 57454947
    irstep show public.irstep last | "$MLIR_OPT" -o /dev/null
}

@test "findings keep their cause, and lose the paths, constants and output that they quote" {
    local name
    for name in invalid-same-block crash-assertion legalize-all-declined; do
        command_of $name
        sed 's/\(faulty\.a %x\)/\1 {w = dense<[7.654, 1.0]> : tensor<2xf32>}/; s|$| // a private comment|' \
            "${COMMAND[1]}" >in.mlir
        run irstep record -o run.irstep -- "$MLIR_OPT" "$PWD/in.mlir" "${COMMAND[@]:2}"
        same "$(irstep scrub --json -o public.irstep run.irstep | jq -c .unknown)" '[]'
        hides run.irstep public.irstep 'Top Secret' 'private comment' 7.654 "$ROOT/"
        same "$(irstep why --json public.irstep | jq -c '[.kind, .step, .name, .cxx.line]')" \
            "$(irstep why --json run.irstep | jq -c '[.kind, .step, .name, .cxx.line]')"
    done
    run irstep record -o run.irstep -- sh -c '"$@"; printf "%s\n" "Traceback (most recent call last):" \
        "  File \"/home/alice/a.py\", line 3" "    secret_call(x)" "ValueError: bad shape" >&2; exit 1' \
        sh "$MLIR_OPT" "$ROOT/examples/tour.mlir" --cse
    irstep scrub -o public.irstep run.irstep
    hides run.irstep public.irstep alice secret_call
    contains "$(irstep why public.irstep)" 'ValueError: bad shape'
}

@test "the test of bisect, and what it printed, are left out" {
    divisions half:2 >in.mlir
    record_miscompile in.mlir
    # shellcheck disable=SC2016
    irstep bisect run.irstep -- sh -c 'echo "private"-output; grep -q arith.divsi "$0" # private-script' {}
    irstep scrub -o public.irstep run.irstep
    hides run.irstep public.irstep private-output private-script
    same "$(irstep findings public.irstep)" "$(irstep findings run.irstep)"
}

@test "repro works on a scrubbed recording" {
    cp "$ROOT/examples/dominance.mlir" .
    run irstep record -o run.irstep "$PWD/dominance.mlir" --canonicalize
    irstep scrub -o public.irstep run.irstep
    rm dominance.mlir
    contains "$(PATH=${MLIR_OPT%/*}:$PATH irstep repro --yes public.irstep)" '// RUN:'
}

@test "what scrub does not know is named and left out, and so are free pages" {
    record_input invalid-same-block
    sqlite3 run.irstep "PRAGMA secure_delete = OFF;
        CREATE TABLE extra(x); INSERT INTO extra VALUES('in-a-table');
        ALTER TABLE findings ADD COLUMN more TEXT DEFAULT 'in-a-column';
        INSERT INTO meta VALUES('novel', 'in-a-key'); CREATE VIEW v AS SELECT 'in-a-view';
        UPDATE step_rows SET col = 'in-a-number';
        CREATE TABLE gone(x); INSERT INTO gone VALUES(printf('%.9000c', ' ') || 'in-a-free-page'); DROP TABLE gone"
    same "$(irstep scrub --json -o public.irstep run.irstep | jq -c '.unknown | sort')" \
        '["extra","findings.more","meta.novel"]'
    hides run.irstep public.irstep in-a-{table,column,key,view,number,free-page}
}

@test "scrub has a rule for each table, column and key that the format describes" {
    record_input invalid-same-block
    # shellcheck disable=SC2016
    sed -n '/^### Meta/,/^## /p' "$ROOT/docs/format.md" | cut -s -d'|' -f2 | grep -o '`[a-z_]*`' | tr -d '`' >keys
    contains "$(cat keys)" timed_out_after
    sed "s/.*/INSERT OR IGNORE INTO meta VALUES('&', '');/" keys | sqlite3 run.irstep
    same "$(irstep scrub --json -o public.irstep run.irstep | jq -c .unknown)" '[]'
}

@test "each earlier format is scrubbed, and reads as before" {
    local version
    for version in 1 2; do
        cp "$ROOT/tests/formats/v$version.irstep" run.irstep
        same "$(irstep scrub --json -o public.irstep run.irstep | jq -c .unknown)" '[]'
        hides run.irstep public.irstep 'RUN: mlir-opt' directory
        same "$(steps_of public.irstep)" "$(steps_of run.irstep)"
        same "$(sqlite3 public.irstep 'SELECT * FROM attempts' | sort)" "$(sqlite3 run.irstep 'SELECT * FROM attempts' | sort)"
        same "$(irstep findings public.irstep)" "$(irstep findings run.irstep)"
        same "$(irstep diff public.irstep 1)" "$(irstep diff run.irstep 1)"
        irstep show public.irstep last | "$MLIR_OPT" -o /dev/null
    done
}

@test "scrub replaces neither the recording nor another kind of file" {
    record_input invalid-same-block
    cp run.irstep copy.irstep && ln -s run.irstep link.irstep
    run -2 irstep scrub -o link.irstep run.irstep
    contains "$output" 'the recording itself'
    run -2 irstep scrub -o stderr.txt run.irstep
    contains "$output" 'will not overwrite'
    run -2 irstep scrub run.irstep
    cmp run.irstep copy.irstep
}
