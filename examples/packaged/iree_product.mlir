func.func @product(%left: tensor<16x24xf32>, %right: tensor<24x8xf32>,
                   %bias: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %sum = linalg.matmul ins(%left, %right : tensor<16x24xf32>, tensor<24x8xf32>)
                       outs(%bias : tensor<16x8xf32>) -> tensor<16x8xf32>
  %result = math.exp %sum : tensor<16x8xf32>
  return %result : tensor<16x8xf32>
}
