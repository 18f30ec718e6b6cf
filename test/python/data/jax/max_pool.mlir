#map = affine_map<(d0, d1, d2) -> (d0, d1 * 2 + d2)>
#map1 = affine_map<(d0, d1, d2) -> (d2)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x5xf32> {secret.secret}) -> (tensor<2x3xf32> {jax.result_info = "result"}) {
    %cst = arith.constant dense<0xFF800000> : tensor<f32>
    %0 = tensor.empty() : tensor<f32>
    %broadcasted = linalg.broadcast ins(%cst : tensor<f32>) outs(%0 : tensor<f32>) dimensions = [] 
    %1 = tensor.empty() : tensor<2x3xf32>
    %broadcasted_0 = linalg.broadcast ins(%broadcasted : tensor<f32>) outs(%1 : tensor<2x3xf32>) dimensions = [0, 1] 
    %extracted = tensor.extract %broadcasted[] : tensor<f32>
    %padded = tensor.pad %arg0 low[0, 0] high[0, 1] {
    ^bb0(%arg1: index, %arg2: index):
      tensor.yield %extracted : f32
    } : tensor<2x5xf32> to tensor<2x6xf32>
    %2 = tensor.empty() : tensor<2xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction"]} ins(%padded, %2 : tensor<2x6xf32>, tensor<2xf32>) outs(%broadcasted_0 : tensor<2x3xf32>) {
    ^bb0(%in: f32, %in_1: f32, %out: f32):
      %from_elements = tensor.from_elements %in : tensor<f32>
      %from_elements_2 = tensor.from_elements %out : tensor<f32>
      %extracted_3 = tensor.extract %from_elements_2[] : tensor<f32>
      %extracted_4 = tensor.extract %from_elements[] : tensor<f32>
      %4 = arith.maximumf %extracted_3, %extracted_4 : f32
      %from_elements_5 = tensor.from_elements %4 : tensor<f32>
      %extracted_6 = tensor.extract %from_elements_5[] : tensor<f32>
      linalg.yield %extracted_6 : f32
    } -> tensor<2x3xf32>
    return %3 : tensor<2x3xf32>
  }
}

