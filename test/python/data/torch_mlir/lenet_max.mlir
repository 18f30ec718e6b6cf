#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<1x1x4x4xf32> {secret.secret}) -> tensor<1x3xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense_resource<torch_tensor_3_torch.float32> : tensor<3xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_3_8_torch.float32> : tensor<3x8xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_2_1_3_3_torch.float32> : tensor<2x1x3x3xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_2_torch.float32> : tensor<2xf32>
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<1x1x4x4xf32> to tensor<1x1x6x6xf32>
    %0 = tensor.empty() : tensor<1x2x4x4xf32>
    %broadcasted = linalg.broadcast ins(%cst_4 : tensor<2xf32>) outs(%0 : tensor<1x2x4x4xf32>) dimensions = [0, 2, 3] 
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %cst_3 : tensor<1x1x6x6xf32>, tensor<2x1x3x3xf32>) outs(%broadcasted : tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<1x2x4x4xf32>) outs(%0 : tensor<1x2x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %12 = arith.cmpf ugt, %in, %cst : f32
      %13 = arith.select %12, %in, %cst : f32
      linalg.yield %13 : f32
    } -> tensor<1x2x4x4xf32>
    %3 = tensor.empty() : tensor<1x2x2x2xf32>
    %4 = linalg.fill ins(%cst_0 : f32) outs(%3 : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
    %5 = tensor.empty() : tensor<2x2xf32>
    %6 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%2, %5 : tensor<1x2x4x4xf32>, tensor<2x2xf32>) outs(%4 : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
    %collapsed = tensor.collapse_shape %6 [[0], [1, 2, 3]] : tensor<1x2x2x2xf32> into tensor<1x8xf32>
    %7 = tensor.empty() : tensor<8x3xf32>
    %transposed = linalg.transpose ins(%cst_2 : tensor<3x8xf32>) outs(%7 : tensor<8x3xf32>) permutation = [1, 0] 
    %8 = tensor.empty() : tensor<1x3xf32>
    %9 = linalg.fill ins(%cst : f32) outs(%8 : tensor<1x3xf32>) -> tensor<1x3xf32>
    %10 = linalg.matmul ins(%collapsed, %transposed : tensor<1x8xf32>, tensor<8x3xf32>) outs(%9 : tensor<1x3xf32>) -> tensor<1x3xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%10, %cst_1 : tensor<1x3xf32>, tensor<3xf32>) outs(%8 : tensor<1x3xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %12 = arith.addf %in, %in_5 : f32
      linalg.yield %12 : f32
    } -> tensor<1x3xf32>
    return %11 : tensor<1x3xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_3_torch.float32: "0x04000000CCCCCC3E00000000CDCCCCBE",
      torch_tensor_3_8_torch.float32: "0x04000000D0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BE",
      torch_tensor_2_1_3_3_torch.float32: "0x04000000000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E",
      torch_tensor_2_torch.float32: "0x04000000CCCC4CBE0000003F"
    }
  }
#-}
