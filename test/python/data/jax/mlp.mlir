module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x6xf32> {secret.secret}, %arg1: tensor<6x4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<4x3xf32>) -> (tensor<2x3xf32> {jax.result_info = "result"}) {
    %0 = tensor.empty() : tensor<2x4xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %2 = linalg.matmul ins(%arg0, %arg1 : tensor<2x6xf32>, tensor<6x4xf32>) outs(%1 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %3 = tensor.empty() : tensor<1x4xf32>
    %broadcasted = linalg.broadcast ins(%arg2 : tensor<4xf32>) outs(%3 : tensor<1x4xf32>) dimensions = [0] 
    %collapsed = tensor.collapse_shape %broadcasted [[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
    %4 = tensor.empty() : tensor<2x4xf32>
    %broadcasted_0 = linalg.broadcast ins(%collapsed : tensor<4xf32>) outs(%4 : tensor<2x4xf32>) dimensions = [0] 
    %5 = tensor.empty() : tensor<2x4xf32>
    %mapped = linalg.map { arith.addf } ins(%2, %broadcasted_0 : tensor<2x4xf32>, tensor<2x4xf32>) outs(%5 : tensor<2x4xf32>)
    %6 = call @relu(%mapped) : (tensor<2x4xf32>) -> tensor<2x4xf32>
    %7 = tensor.empty() : tensor<2x3xf32>
    %cst_1 = arith.constant 0.000000e+00 : f32
    %8 = linalg.fill ins(%cst_1 : f32) outs(%7 : tensor<2x3xf32>) -> tensor<2x3xf32>
    %9 = linalg.matmul ins(%6, %arg3 : tensor<2x4xf32>, tensor<4x3xf32>) outs(%8 : tensor<2x3xf32>) -> tensor<2x3xf32>
    return %9 : tensor<2x3xf32>
  }
  func.func private @relu(%arg0: tensor<2x4xf32>) -> tensor<2x4xf32> {
    %cst = arith.constant dense<0.000000e+00> : tensor<f32>
    %0 = tensor.empty() : tensor<2x4xf32>
    %broadcasted = linalg.broadcast ins(%cst : tensor<f32>) outs(%0 : tensor<2x4xf32>) dimensions = [0, 1] 
    %1 = tensor.empty() : tensor<2x4xf32>
    %mapped = linalg.map { arith.maximumf } ins(%arg0, %broadcasted : tensor<2x4xf32>, tensor<2x4xf32>) outs(%1 : tensor<2x4xf32>)
    return %mapped : tensor<2x4xf32>
  }
}

