// (weight @ x + bias)^2, for an encrypted x.

func.func @layer(%x: tensor<16xf32> {secret.secret}, %weight: tensor<4x16xf32>) -> tensor<4xf32> {
  %bias = arith.constant dense<[0.5, -0.25, 0.0, 1.0]> : tensor<4xf32>
  %y = linalg.matvec ins(%weight, %x : tensor<4x16xf32>, tensor<16xf32>)
                     outs(%bias : tensor<4xf32>) -> tensor<4xf32>
  %squared = arith.mulf %y, %y : tensor<4xf32>
  return %squared : tensor<4xf32>
}
