module {
  func.func @main(%arg0: tensor<1x4x5x5xf32> {secret.secret}) -> tensor<1x4x2x2xf32> {
    %cst = arith.constant dense_resource<torch_tensor_4_torch.float32_1> : tensor<4xf32>
    %cst_0 = arith.constant dense_resource<torch_tensor_4_1_2_2_torch.float32> : tensor<4x1x2x2xf32>
    %cst_1 = arith.constant dense_resource<torch_tensor_4_2_2_2_torch.float32> : tensor<4x2x2x2xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %0 = tensor.empty() : tensor<1x4x4x4xf32>
    %broadcasted = linalg.broadcast ins(%cst_2 : tensor<4xf32>) outs(%0 : tensor<1x4x4x4xf32>) dimensions = [0, 2, 3] 
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 5, 5] : tensor<1x4x5x5xf32> into tensor<1x2x2x5x5xf32>
    %expanded_3 = tensor.expand_shape %cst_1 [[0, 1], [2], [3], [4]] output_shape [2, 2, 2, 2, 2] : tensor<4x2x2x2xf32> into tensor<2x2x2x2x2xf32>
    %expanded_4 = tensor.expand_shape %broadcasted [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 4, 4] : tensor<1x4x4x4xf32> into tensor<1x2x2x4x4xf32>
    %1 = linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%expanded, %expanded_3 : tensor<1x2x2x5x5xf32>, tensor<2x2x2x2x2xf32>) outs(%expanded_4 : tensor<1x2x2x4x4xf32>) -> tensor<1x2x2x4x4xf32>
    %collapsed = tensor.collapse_shape %1 [[0], [1, 2], [3], [4]] : tensor<1x2x2x4x4xf32> into tensor<1x4x4x4xf32>
    %2 = tensor.empty() : tensor<1x4x2x2xf32>
    %broadcasted_5 = linalg.broadcast ins(%cst : tensor<4xf32>) outs(%2 : tensor<1x4x2x2xf32>) dimensions = [0, 2, 3] 
    %collapsed_6 = tensor.collapse_shape %cst_0 [[0, 1], [2], [3]] : tensor<4x1x2x2xf32> into tensor<4x2x2xf32>
    %3 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<2> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%collapsed, %collapsed_6 : tensor<1x4x4x4xf32>, tensor<4x2x2xf32>) outs(%broadcasted_5 : tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32>
    return %3 : tensor<1x4x2x2xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_4_torch.float32_1: "0x04000000CCCCCC3E00000000CDCCCCBE9A99993E",
      torch_tensor_4_1_2_2_torch.float32: "0x04000000D0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE",
      torch_tensor_4_2_2_2_torch.float32: "0x04000000000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993ECCCCCCBD000000BFCCCC4C3ECCCC4CBE0000003FD0CCCC3D9A9999BECCCCCC3E00000000CDCCCCBE9A99993E",
      torch_tensor_4_torch.float32: "0x04000000CCCC4CBE0000003FD0CCCC3D9A9999BE"
    }
  }
#-}
