#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<1x5x5x2xf32> {secret.secret}, %arg1: tensor<3x3x2x2xf32>) -> (tensor<1x3x3x2xf32> {jax.result_info = "result"}) {
    %0 = tensor.empty() : tensor<3x3x2x2xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg1 : tensor<3x3x2x2xf32>) outs(%0 : tensor<3x3x2x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<3x3x2x2xf32>
    %2 = tensor.empty() : tensor<1x3x3x2xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_1 = arith.constant 0.000000e+00 : f32
    %padded = tensor.pad %arg0 low[0, 1, 1, 0] high[0, 1, 1, 0] {
    ^bb0(%arg2: index, %arg3: index, %arg4: index, %arg5: index):
      tensor.yield %cst_1 : f32
    } : tensor<1x5x5x2xf32> to tensor<1x7x7x2xf32>
    %4 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%padded, %1 : tensor<1x7x7x2xf32>, tensor<3x3x2x2xf32>) outs(%3 : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
    return %4 : tensor<1x3x3x2xf32>
  }
}

