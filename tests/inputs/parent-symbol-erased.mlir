// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-pass{action=EraseSymbol})'
// The pass erases a function that two others still call.
// TWIN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin --pass-pipeline='builtin.module(faulty-pass{action=EraseSymbolFixed})'
func.func private @helper(%x: i32) -> i32 {
  return %x : i32
}

func.func private @spare(%x: i32) -> i32 {
  return %x : i32
}

func.func @main(%x: i32) -> i32 {
  %once = call @helper(%x) : (i32) -> i32
  return %once : i32
}

func.func @other(%x: i32) -> i32 {
  %again = call @helper(%x) : (i32) -> i32
  return %again : i32
}
