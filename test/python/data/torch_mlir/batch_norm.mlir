#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
module {
  func.func @main(%arg0: tensor<1x2x5x5xf32> {secret.secret}) -> tensor<1x3x3x3xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %cst_1 = arith.constant dense_resource<torch_tensor_3_torch.float32_4> : tensor<3xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_3_torch.float32_3> : tensor<3xf32>
    %cst_3 = arith.constant 1.000000e-05 : f64
    %cst_4 = arith.constant dense_resource<torch_tensor_3_torch.float32_2> : tensor<3xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_3_torch.float32_1> : tensor<3xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_3_2_3_3_torch.float32> : tensor<3x2x3x3xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_3_torch.float32> : tensor<3xf32>
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<1x2x5x5xf32> to tensor<1x2x7x7xf32>
    %0 = tensor.empty() : tensor<1x3x3x3xf32>
    %broadcasted = linalg.broadcast ins(%cst_7 : tensor<3xf32>) outs(%0 : tensor<1x3x3x3xf32>) dimensions = [0, 2, 3] 
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded, %cst_6 : tensor<1x2x7x7xf32>, tensor<3x2x3x3xf32>) outs(%broadcasted : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
    %2 = tensor.empty() : tensor<3xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_4 : tensor<3xf32>) outs(%2 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %10 = arith.truncf %cst_3 : f64 to f32
      %11 = arith.addf %in, %10 : f32
      linalg.yield %11 : f32
    } -> tensor<3xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<3xf32>) outs(%2 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %10 = math.sqrt %in : f32
      linalg.yield %10 : f32
    } -> tensor<3xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%4 : tensor<3xf32>) outs(%2 : tensor<3xf32>) {
    ^bb0(%in: f32, %out: f32):
      %10 = arith.cmpf one, %in, %cst : f32
      cf.assert %10, "unimplemented: tensor with zero element"
      %11 = arith.divf %cst_0, %in : f32
      linalg.yield %11 : f32
    } -> tensor<3xf32>
    %expanded = tensor.expand_shape %cst_5 [[0, 1, 2]] output_shape [3, 1, 1] : tensor<3xf32> into tensor<3x1x1xf32>
    %expanded_8 = tensor.expand_shape %5 [[0, 1, 2]] output_shape [3, 1, 1] : tensor<3xf32> into tensor<3x1x1xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1, %expanded : tensor<1x3x3x3xf32>, tensor<3x1x1xf32>) outs(%0 : tensor<1x3x3x3xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %10 = arith.subf %in, %in_11 : f32
      linalg.yield %10 : f32
    } -> tensor<1x3x3x3xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6, %expanded_8 : tensor<1x3x3x3xf32>, tensor<3x1x1xf32>) outs(%0 : tensor<1x3x3x3xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %10 = arith.mulf %in, %in_11 : f32
      linalg.yield %10 : f32
    } -> tensor<1x3x3x3xf32>
    %expanded_9 = tensor.expand_shape %cst_2 [[0, 1, 2]] output_shape [3, 1, 1] : tensor<3xf32> into tensor<3x1x1xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7, %expanded_9 : tensor<1x3x3x3xf32>, tensor<3x1x1xf32>) outs(%0 : tensor<1x3x3x3xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %10 = arith.mulf %in, %in_11 : f32
      linalg.yield %10 : f32
    } -> tensor<1x3x3x3xf32>
    %expanded_10 = tensor.expand_shape %cst_1 [[0, 1, 2]] output_shape [3, 1, 1] : tensor<3xf32> into tensor<3x1x1xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %expanded_10 : tensor<1x3x3x3xf32>, tensor<3x1x1xf32>) outs(%0 : tensor<1x3x3x3xf32>) {
    ^bb0(%in: f32, %in_11: f32, %out: f32):
      %10 = arith.addf %in, %in_11 : f32
      linalg.yield %10 : f32
    } -> tensor<1x3x3x3xf32>
    return %9 : tensor<1x3x3x3xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_3_torch.float32_4: "0x04000000CCCCCC3E00000000CDCCCCBE",
      torch_tensor_3_torch.float32_3: "0x04000000D0CCCC3D9A9999BECCCCCC3E",
      torch_tensor_3_torch.float32_2: "0x040000006666663F0000003F9A99993F",
      torch_tensor_3_torch.float32_1: "0x04000000CDCCCCBE9A99993ECCCCCCBD",
      torch_tensor_3_2_3_3_torch.float32: "0x04000000000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993E",
      torch_tensor_3_torch.float32: "0x04000000CCCC4CBE0000003FD0CCCC3D"
    }
  }
#-}
