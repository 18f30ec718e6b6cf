module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<3x2xf32> {secret.secret}) -> (tensor<3x2xf32> {jax.result_info = "result"}) {
    %0 = call @log_softmax(%arg0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %0 : tensor<3x2xf32>
  }
  func.func private @log_softmax(%arg0: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %cst = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_0 = arith.constant 0xFF800000 : f32
    %0 = tensor.empty() : tensor<2xf32>
    %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
    %reduced = linalg.reduce ins(%arg0 : tensor<3x2xf32>) outs(%1 : tensor<2xf32>) dimensions = [0] 
      (%in: f32, %init: f32) {
        %from_elements = tensor.from_elements %in : tensor<f32>
        %from_elements_14 = tensor.from_elements %init : tensor<f32>
        %extracted = tensor.extract %from_elements_14[] : tensor<f32>
        %extracted_15 = tensor.extract %from_elements[] : tensor<f32>
        %14 = arith.maximumf %extracted, %extracted_15 : f32
        %from_elements_16 = tensor.from_elements %14 : tensor<f32>
        %extracted_17 = tensor.extract %from_elements_16[] : tensor<f32>
        linalg.yield %extracted_17 : f32
      }
    %cst_1 = arith.constant dense<0xFF800000> : tensor<f32>
    %2 = tensor.empty() : tensor<2xf32>
    %broadcasted = linalg.broadcast ins(%cst_1 : tensor<f32>) outs(%2 : tensor<2xf32>) dimensions = [0] 
    %3 = tensor.empty() : tensor<2xf32>
    %mapped = linalg.map { arith.maximumf } ins(%broadcasted, %reduced : tensor<2xf32>, tensor<2xf32>) outs(%3 : tensor<2xf32>)
    %4 = tensor.empty() : tensor<1x2xf32>
    %broadcasted_2 = linalg.broadcast ins(%mapped : tensor<2xf32>) outs(%4 : tensor<1x2xf32>) dimensions = [0] 
    %collapsed = tensor.collapse_shape %broadcasted_2 [[0, 1]] : tensor<1x2xf32> into tensor<2xf32>
    %5 = tensor.empty() : tensor<3x2xf32>
    %broadcasted_3 = linalg.broadcast ins(%collapsed : tensor<2xf32>) outs(%5 : tensor<3x2xf32>) dimensions = [0] 
    %6 = tensor.empty() : tensor<3x2xf32>
    %mapped_4 = linalg.map { arith.subf } ins(%arg0, %broadcasted_3 : tensor<3x2xf32>, tensor<3x2xf32>) outs(%6 : tensor<3x2xf32>)
    %7 = tensor.empty() : tensor<3x2xf32>
    %mapped_5 = linalg.map { math.exp } ins(%mapped_4 : tensor<3x2xf32>) outs(%7 : tensor<3x2xf32>)
    %cst_6 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_7 = arith.constant 0.000000e+00 : f32
    %8 = tensor.empty() : tensor<2xf32>
    %9 = linalg.fill ins(%cst_7 : f32) outs(%8 : tensor<2xf32>) -> tensor<2xf32>
    %reduced_8 = linalg.reduce ins(%mapped_5 : tensor<3x2xf32>) outs(%9 : tensor<2xf32>) dimensions = [0] 
      (%in: f32, %init: f32) {
        %from_elements = tensor.from_elements %in : tensor<f32>
        %from_elements_14 = tensor.from_elements %init : tensor<f32>
        %extracted = tensor.extract %from_elements_14[] : tensor<f32>
        %extracted_15 = tensor.extract %from_elements[] : tensor<f32>
        %14 = arith.addf %extracted, %extracted_15 : f32
        %from_elements_16 = tensor.from_elements %14 : tensor<f32>
        %extracted_17 = tensor.extract %from_elements_16[] : tensor<f32>
        linalg.yield %extracted_17 : f32
      }
    %10 = tensor.empty() : tensor<1x2xf32>
    %broadcasted_9 = linalg.broadcast ins(%reduced_8 : tensor<2xf32>) outs(%10 : tensor<1x2xf32>) dimensions = [0] 
    %11 = tensor.empty() : tensor<1x2xf32>
    %mapped_10 = linalg.map { math.log } ins(%broadcasted_9 : tensor<1x2xf32>) outs(%11 : tensor<1x2xf32>)
    %collapsed_11 = tensor.collapse_shape %mapped_10 [[0, 1]] : tensor<1x2xf32> into tensor<2xf32>
    %12 = tensor.empty() : tensor<3x2xf32>
    %broadcasted_12 = linalg.broadcast ins(%collapsed_11 : tensor<2xf32>) outs(%12 : tensor<3x2xf32>) dimensions = [0] 
    %13 = tensor.empty() : tensor<3x2xf32>
    %mapped_13 = linalg.map { arith.subf } ins(%mapped_4, %broadcasted_12 : tensor<3x2xf32>, tensor<3x2xf32>) outs(%13 : tensor<3x2xf32>)
    return %mapped_13 : tensor<3x2xf32>
  }
}

