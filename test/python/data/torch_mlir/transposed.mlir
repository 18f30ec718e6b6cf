#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
module {
  func.func @main(%arg0: tensor<1x2x3x3xf32> {secret.secret}) -> tensor<1x1x7x7xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense_resource<torch_tensor_2_1_3_3_torch.float32> : tensor<2x1x3x3xf32>
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %cst_1 = arith.constant dense<-0.199999988> : tensor<1x1x7x7xf32>
    %0 = tensor.empty() : tensor<1x2x3x3xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
    %2 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%1 : tensor<1x2x3x3xf32>) {
    ^bb0(%out: f32):
      %6 = linalg.index 1 : index
      %7 = linalg.index 2 : index
      %8 = linalg.index 3 : index
      %9 = arith.subi %c2, %7 : index
      %10 = arith.subi %c2, %8 : index
      %extracted = tensor.extract %cst_0[%6, %c0, %9, %10] : tensor<2x1x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x2x3x3xf32>
    %3 = tensor.empty() : tensor<1x2x9x9xf32>
    %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<1x2x9x9xf32>) -> tensor<1x2x9x9xf32>
    %inserted_slice = tensor.insert_slice %arg0 into %4[0, 0, 2, 2] [1, 2, 3, 3] [1, 1, 2, 2] : tensor<1x2x3x3xf32> into tensor<1x2x9x9xf32>
    %5 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%inserted_slice, %2 : tensor<1x2x9x9xf32>, tensor<1x2x3x3xf32>) outs(%cst_1 : tensor<1x1x7x7xf32>) -> tensor<1x1x7x7xf32>
    return %5 : tensor<1x1x7x7xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_1_3_3_torch.float32: "0x04000000000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E"
    }
  }
#-}
