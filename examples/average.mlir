// The faulty plugin's DivideByShifting pattern rounds this the wrong way: docs/miscompiles.md.
func.func @average(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %first = arith.addi %a, %zero : i32
  %sum = arith.addi %first, %b : i32
  %half = arith.divsi %sum, %two : i32
  %result = arith.subi %half, %zero : i32
  return %result : i32
}
