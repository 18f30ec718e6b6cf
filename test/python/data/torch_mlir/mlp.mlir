#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<2x6xf32> {secret.secret}) -> tensor<2x3xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense_resource<torch_tensor_3_torch.float32> : tensor<3xf32>
    %cst_1 = arith.constant dense_resource<torch_tensor_3_4_torch.float32> : tensor<3x4xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_4_6_torch.float32> : tensor<4x6xf32>
    %0 = tensor.empty() : tensor<6x4xf32>
    %transposed = linalg.transpose ins(%cst_3 : tensor<4x6xf32>) outs(%0 : tensor<6x4xf32>) permutation = [1, 0] 
    %1 = tensor.empty() : tensor<2x4xf32>
    %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %3 = linalg.matmul ins(%arg0, %transposed : tensor<2x6xf32>, tensor<6x4xf32>) outs(%2 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%3, %cst_2 : tensor<2x4xf32>, tensor<4xf32>) outs(%1 : tensor<2x4xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %11 = arith.addf %in, %in_5 : f32
      linalg.yield %11 : f32
    } -> tensor<2x4xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%4 : tensor<2x4xf32>) outs(%1 : tensor<2x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %11 = arith.cmpf ugt, %in, %cst : f32
      %12 = arith.select %11, %in, %cst : f32
      linalg.yield %12 : f32
    } -> tensor<2x4xf32>
    %6 = tensor.empty() : tensor<4x3xf32>
    %transposed_4 = linalg.transpose ins(%cst_1 : tensor<3x4xf32>) outs(%6 : tensor<4x3xf32>) permutation = [1, 0] 
    %7 = tensor.empty() : tensor<2x3xf32>
    %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<2x3xf32>) -> tensor<2x3xf32>
    %9 = linalg.matmul ins(%5, %transposed_4 : tensor<2x4xf32>, tensor<4x3xf32>) outs(%8 : tensor<2x3xf32>) -> tensor<2x3xf32>
    %10 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%9, %cst_0 : tensor<2x3xf32>, tensor<3xf32>) outs(%7 : tensor<2x3xf32>) {
    ^bb0(%in: f32, %in_5: f32, %out: f32):
      %11 = arith.addf %in, %in_5 : f32
      linalg.yield %11 : f32
    } -> tensor<2x3xf32>
    return %10 : tensor<2x3xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_3_torch.float32: "0x04000000CCCCCC3E00000000CDCCCCBE",
      torch_tensor_3_4_torch.float32: "0x04000000D0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D",
      torch_tensor_4_torch.float32: "0x04000000CCCC4CBE0000003FD0CCCC3D9A9999BE",
      torch_tensor_4_6_torch.float32: "0x04000000000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3E"
    }
  }
#-}
