// tiny-opt input.mlir --canonicalize --tiny-to-arith
func.func @balance(%income: !tiny.num, %rent: !tiny.num) -> !tiny.num {
  %bonus = tiny.const 40
  %tip = tiny.const 2
  %extra = tiny.add %bonus, %tip
  %earned = tiny.add %extra, %income
  %owed = tiny.neg %rent
  %refund = tiny.neg %owed
  tiny.trace %refund
  %left = tiny.add %earned, %owed
  return %left : !tiny.num
}
