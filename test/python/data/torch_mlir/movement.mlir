#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0) -> (d0)>
#map2 = affine_map<(d0, d1) -> (0, d1)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
#map4 = affine_map<(d0, d1) -> ()>
module {
  func.func @main(%arg0: tensor<4x4xf32> {secret.secret}) -> tensor<4x4xf32> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<f32>
    %c3 = arith.constant 3 : index
    %0 = tensor.empty() : tensor<4x4xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<4x4xf32>) outs(%1 : tensor<4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %11 = linalg.index 0 : index
      %12 = linalg.index 1 : index
      %13 = arith.subi %c3, %12 : index
      %extracted = tensor.extract %arg0[%11, %13] : tensor<4x4xf32>
      linalg.yield %extracted : f32
    } -> tensor<4x4xf32>
    %extracted_slice = tensor.extract_slice %arg0[3, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<1x4xf32>
    %cast = tensor.cast %extracted_slice : tensor<1x4xf32> to tensor<?x4xf32>
    %extracted_slice_1 = tensor.extract_slice %arg0[0, 0] [3, 4] [1, 1] : tensor<4x4xf32> to tensor<3x4xf32>
    %cast_2 = tensor.cast %extracted_slice_1 : tensor<3x4xf32> to tensor<?x4xf32>
    %concat = tensor.concat dim(0) %cast, %cast_2 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<4x4xf32>
    %3 = tensor.empty() : tensor<4xi64>
    %4 = linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel"]} outs(%3 : tensor<4xi64>) {
    ^bb0(%out: i64):
      %11 = linalg.index 0 : index
      %12 = arith.index_cast %11 : index to i64
      linalg.yield %12 : i64
    } -> tensor<4xi64>
    %expanded = tensor.expand_shape %4 [[0, 1]] output_shape [1, 4] : tensor<4xi64> into tensor<1x4xi64>
    %expanded_3 = tensor.expand_shape %4 [[0, 1]] output_shape [4, 1] : tensor<4xi64> into tensor<4x1xi64>
    %5 = tensor.empty() : tensor<4x4xi64>
    %6 = linalg.generic {indexing_maps = [#map2, #map3, #map], iterator_types = ["parallel", "parallel"]} ins(%expanded, %expanded_3 : tensor<1x4xi64>, tensor<4x1xi64>) outs(%5 : tensor<4x4xi64>) {
    ^bb0(%in: i64, %in_4: i64, %out: i64):
      %11 = arith.subi %in, %in_4 : i64
      linalg.yield %11 : i64
    } -> tensor<4x4xi64>
    %7 = tensor.empty() : tensor<4x4xi1>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%6 : tensor<4x4xi64>) outs(%7 : tensor<4x4xi1>) {
    ^bb0(%in: i64, %out: i1):
      %11 = arith.cmpi sle, %in, %c0_i64 : i64
      linalg.yield %11 : i1
    } -> tensor<4x4xi1>
    %9 = linalg.generic {indexing_maps = [#map, #map, #map4, #map], iterator_types = ["parallel", "parallel"]} ins(%8, %concat, %cst_0 : tensor<4x4xi1>, tensor<4x4xf32>, tensor<f32>) outs(%0 : tensor<4x4xf32>) {
    ^bb0(%in: i1, %in_4: f32, %in_5: f32, %out: f32):
      %11 = arith.select %in, %in_4, %in_5 : f32
      linalg.yield %11 : f32
    } -> tensor<4x4xf32>
    %10 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel"]} ins(%2, %9 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%0 : tensor<4x4xf32>) {
    ^bb0(%in: f32, %in_4: f32, %out: f32):
      %11 = arith.addf %in, %in_4 : f32
      linalg.yield %11 : f32
    } -> tensor<4x4xf32>
    return %10 : tensor<4x4xf32>
  }
}
