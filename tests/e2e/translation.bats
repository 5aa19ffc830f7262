#!/usr/bin/env bats
# Translations out of MLIR. mlir-translate has MLIR linked in, so it gets the probe with no headers.
# bats file_tags=once

load helpers
load findings

setup() {
    isolate
    TRANSLATE=$(sed -n 's/^MLIR_LIBDIR = //p' "$BUILD/Makefile")/../bin/mlir-translate
    cat >cast.mlir <<'END'
llvm.func @first() {
  llvm.return
}
llvm.func @second(%x: i32) -> i64 {
  %0 = builtin.unrealized_conversion_cast %x : i32 to i64
  llvm.return %0 : i64
}
END
}

# translate FILE FLAG: records mlir-translate, which must print what it does alone.
translate() {
    irstep record -o run.irstep -- "$TRANSLATE" "$@" >stdout.txt 2>stderr.txt || true
    same "$(cat stdout.txt)" "$("$TRANSLATE" "$@" 2>/dev/null)"
    read_findings
}

@test "a translation that works has its IR, a frame and no finding" {
    head -3 cast.mlir >fine.mlir
    translate fine.mlir --mlir-to-llvmir
    same "$SUMMARY" ""
    contains "$(irstep show run.irstep last)" llvm.return
    same "$(sqlite3 run.irstep "SELECT value FROM meta WHERE key = 'unseen'")" ""
    same "$(sqlite3 run.irstep "SELECT detail, outcome FROM frames WHERE kind = 'translation'")" 'LLVM IR|success'
}

@test "a translation that fails names the op" {
    translate cast.mlir --mlir-to-llvmir
    found 'error pass-failure driver translation to LLVM IR builtin.unrealized_conversion_cast'
    same "$(field '.facts | [.stage, .target, .function]')" '["translation","LLVM IR","second"]'
    says 'cast.mlir:5:8'
}

@test "so does one to C++" {
    sed 's/llvm.func/func.func/; s/llvm.return/return/' cast.mlir >func.mlir
    translate func.mlir --mlir-to-cpp
    found 'error pass-failure driver translation to C++ builtin.unrealized_conversion_cast'
}

@test "so does one inside a pass, with the compiled probe" {
    printf 'gpu.module @kernels [#nvvm.target] {\n%s\n}\n' "$(cat cast.mlir)" >gpu.mlir
    explain_file gpu.mlir 'gpu-module-to-binary{format=llvm}'
    found 'error pass-failure driver translation to LLVM IR builtin.unrealized_conversion_cast'
}

@test "a crash in a translation has its IR, its op and the error that led to it" {
    cat >crash.mlir <<'END'
llvm.func @scale(%v: vector<4xf32>) -> vector<4xf32> {
  %w = llvm.mlir.constant(dense_resource<absent> : vector<4xf32>) : vector<4xf32>
  %p = llvm.fmul %w, %v : vector<4xf32>
  llvm.return %p : vector<4xf32>
}
END
    run "$TRANSLATE" crash.mlir --mlir-to-llvmir
    ((status > 128)) || skip 'this MLIR survives a missing resource'
    translate crash.mlir --mlir-to-llvmir
    found 'error crash driver translation to LLVM IR llvm.fmul'
    same "$(field .facts.stage)" '"translation"'
    says 'in the translation to LLVM IR' 'it was translating this llvm.fmul' 'resource does not exist'
}
