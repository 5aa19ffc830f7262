// What an order costs. Step through --canonicalize to watch it get simpler.
func.func @order_total(%price: i32, %count: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %postage = arith.constant 5 : i32
  %packing = arith.constant 2 : i32
  %free_limit = arith.constant 10 : i32
  %goods = arith.muli %price, %count : i32
  %unused_tax = arith.muli %goods, %packing : i32
  %discounted = arith.subi %goods, %zero : i32
  %fees = arith.addi %postage, %packing : i32
  %charge_fees = arith.cmpi slt, %fees, %free_limit : i32
  %total = scf.if %charge_fees -> i32 {
    %posted = arith.addi %discounted, %postage : i32
    %packed = arith.addi %posted, %packing : i32
    scf.yield %packed : i32
  } else {
    scf.yield %discounted : i32
  }
  return %total : i32
}
