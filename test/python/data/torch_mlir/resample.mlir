#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0) -> ()>
#map2 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, 0)>
#map3 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0)>
#map4 = affine_map<(d0, d1, d2, d3) -> (d2, 0)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d3)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
module {
  func.func @main(%arg0: tensor<1x1x3x3xf32> {secret.secret}) -> tensor<1x1x6x12xf32> {
    %c-1_i64 = arith.constant -1 : i64
    %c0_i64 = arith.constant 0 : i64
    %c3_i64 = arith.constant 3 : i64
    %c1_i64 = arith.constant 1 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 2.000000e+00 : f32
    %c0 = arith.constant 0 : index
    %cst_1 = arith.constant 5.000000e+00 : f32
    %cst_2 = arith.constant dense<2> : tensor<i64>
    %0 = tensor.empty() : tensor<3xi64>
    %1 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%0 : tensor<3xi64>) {
    ^bb0(%out: i64):
      %20 = linalg.index 0 : index
      %21 = arith.index_cast %20 : index to i64
      linalg.yield %21 : i64
    } -> tensor<3xi64>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%1 : tensor<3xi64>) outs(%0 : tensor<3xi64>) {
    ^bb0(%in: i64, %out: i64):
      %20 = math.absi %in : i64
      linalg.yield %20 : i64
    } -> tensor<3xi64>
    %3 = linalg.generic {indexing_maps = [#map1, #map, #map], iterator_types = ["parallel"]} ins(%cst_2, %2 : tensor<i64>, tensor<3xi64>) outs(%0 : tensor<3xi64>) {
    ^bb0(%in: i64, %in_6: i64, %out: i64):
      %20 = arith.subi %in, %in_6 : i64
      linalg.yield %20 : i64
    } -> tensor<3xi64>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<3xi64>) outs(%0 : tensor<3xi64>) {
    ^bb0(%in: i64, %out: i64):
      %20 = math.absi %in : i64
      linalg.yield %20 : i64
    } -> tensor<3xi64>
    %5 = linalg.generic {indexing_maps = [#map1, #map, #map], iterator_types = ["parallel"]} ins(%cst_2, %4 : tensor<i64>, tensor<3xi64>) outs(%0 : tensor<3xi64>) {
    ^bb0(%in: i64, %in_6: i64, %out: i64):
      %20 = arith.subi %in, %in_6 : i64
      linalg.yield %20 : i64
    } -> tensor<3xi64>
    %expanded = tensor.expand_shape %5 [[0, 1]] output_shape [3, 1] : tensor<3xi64> into tensor<3x1xi64>
    %6 = tensor.empty() : tensor<1xi64>
    %7 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%6 : tensor<1xi64>) {
    ^bb0(%out: i64):
      linalg.yield %c0_i64 : i64
    } -> tensor<1xi64>
    %expanded_3 = tensor.expand_shape %7 [[0, 1, 2]] output_shape [1, 1, 1] : tensor<1xi64> into tensor<1x1x1xi64>
    %expanded_4 = tensor.expand_shape %7 [[0, 1, 2, 3]] output_shape [1, 1, 1, 1] : tensor<1xi64> into tensor<1x1x1x1xi64>
    %8 = tensor.empty() : tensor<1x1x3x3xf32>
    %9 = linalg.generic {indexing_maps = [#map2, #map3, #map4, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_4, %expanded_3, %expanded, %1 : tensor<1x1x1x1xi64>, tensor<1x1x1xi64>, tensor<3x1xi64>, tensor<3xi64>) outs(%8 : tensor<1x1x3x3xf32>) {
    ^bb0(%in: i64, %in_6: i64, %in_7: i64, %in_8: i64, %out: f32):
      %20 = arith.cmpi slt, %in, %c0_i64 : i64
      %21 = arith.addi %in, %c1_i64 : i64
      %22 = arith.select %20, %21, %in : i64
      %23 = arith.index_cast %22 : i64 to index
      %24 = arith.cmpi slt, %in_6, %c0_i64 : i64
      %25 = arith.addi %in_6, %c1_i64 : i64
      %26 = arith.select %24, %25, %in_6 : i64
      %27 = arith.index_cast %26 : i64 to index
      %28 = arith.cmpi slt, %in_7, %c0_i64 : i64
      %29 = arith.addi %in_7, %c3_i64 : i64
      %30 = arith.select %28, %29, %in_7 : i64
      %31 = arith.index_cast %30 : i64 to index
      %32 = arith.cmpi slt, %in_8, %c0_i64 : i64
      %33 = arith.addi %in_8, %c3_i64 : i64
      %34 = arith.select %32, %33, %in_8 : i64
      %35 = arith.index_cast %34 : i64 to index
      %extracted = tensor.extract %arg0[%23, %27, %31, %35] : tensor<1x1x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x1x3x3xf32>
    %10 = tensor.empty() : tensor<6xi64>
    %11 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%10 : tensor<6xi64>) {
    ^bb0(%out: i64):
      %20 = linalg.index 0 : index
      %21 = arith.index_cast %20 : index to i64
      %22 = arith.addi %21, %c-1_i64 : i64
      linalg.yield %22 : i64
    } -> tensor<6xi64>
    %12 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%11 : tensor<6xi64>) outs(%10 : tensor<6xi64>) {
    ^bb0(%in: i64, %out: i64):
      %20 = math.absi %in : i64
      linalg.yield %20 : i64
    } -> tensor<6xi64>
    %13 = linalg.generic {indexing_maps = [#map1, #map, #map], iterator_types = ["parallel"]} ins(%cst_2, %12 : tensor<i64>, tensor<6xi64>) outs(%10 : tensor<6xi64>) {
    ^bb0(%in: i64, %in_6: i64, %out: i64):
      %20 = arith.subi %in, %in_6 : i64
      linalg.yield %20 : i64
    } -> tensor<6xi64>
    %14 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%13 : tensor<6xi64>) outs(%10 : tensor<6xi64>) {
    ^bb0(%in: i64, %out: i64):
      %20 = math.absi %in : i64
      linalg.yield %20 : i64
    } -> tensor<6xi64>
    %15 = linalg.generic {indexing_maps = [#map1, #map, #map], iterator_types = ["parallel"]} ins(%cst_2, %14 : tensor<i64>, tensor<6xi64>) outs(%10 : tensor<6xi64>) {
    ^bb0(%in: i64, %in_6: i64, %out: i64):
      %20 = arith.subi %in, %in_6 : i64
      linalg.yield %20 : i64
    } -> tensor<6xi64>
    %expanded_5 = tensor.expand_shape %1 [[0, 1]] output_shape [3, 1] : tensor<3xi64> into tensor<3x1xi64>
    %16 = tensor.empty() : tensor<1x1x3x6xf32>
    %17 = linalg.generic {indexing_maps = [#map2, #map3, #map4, #map5, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_4, %expanded_3, %expanded_5, %15 : tensor<1x1x1x1xi64>, tensor<1x1x1xi64>, tensor<3x1xi64>, tensor<6xi64>) outs(%16 : tensor<1x1x3x6xf32>) {
    ^bb0(%in: i64, %in_6: i64, %in_7: i64, %in_8: i64, %out: f32):
      %20 = arith.cmpi slt, %in, %c0_i64 : i64
      %21 = arith.addi %in, %c1_i64 : i64
      %22 = arith.select %20, %21, %in : i64
      %23 = arith.index_cast %22 : i64 to index
      %24 = arith.cmpi slt, %in_6, %c0_i64 : i64
      %25 = arith.addi %in_6, %c1_i64 : i64
      %26 = arith.select %24, %25, %in_6 : i64
      %27 = arith.index_cast %26 : i64 to index
      %28 = arith.cmpi slt, %in_7, %c0_i64 : i64
      %29 = arith.addi %in_7, %c3_i64 : i64
      %30 = arith.select %28, %29, %in_7 : i64
      %31 = arith.index_cast %30 : i64 to index
      %32 = arith.cmpi slt, %in_8, %c0_i64 : i64
      %33 = arith.addi %in_8, %c3_i64 : i64
      %34 = arith.select %32, %33, %in_8 : i64
      %35 = arith.index_cast %34 : i64 to index
      %extracted = tensor.extract %9[%23, %27, %31, %35] : tensor<1x1x3x3xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x1x3x6xf32>
    %18 = tensor.empty() : tensor<1x1x6x12xf32>
    %19 = linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%18 : tensor<1x1x6x12xf32>) {
    ^bb0(%out: f32):
      %20 = linalg.index 2 : index
      %21 = linalg.index 3 : index
      %22 = arith.index_cast %20 : index to i64
      %23 = arith.sitofp %22 : i64 to f32
      %24 = arith.divf %23, %cst_0 : f32
      %25 = math.floor %24 : f32
      %26 = arith.maximumf %25, %cst : f32
      %27 = arith.minimumf %26, %cst_0 : f32
      %28 = arith.fptosi %27 : f32 to i64
      %29 = arith.index_cast %28 : i64 to index
      %30 = arith.index_cast %21 : index to i64
      %31 = arith.sitofp %30 : i64 to f32
      %32 = arith.divf %31, %cst_0 : f32
      %33 = math.floor %32 : f32
      %34 = arith.maximumf %33, %cst : f32
      %35 = arith.minimumf %34, %cst_1 : f32
      %36 = arith.fptosi %35 : f32 to i64
      %37 = arith.index_cast %36 : i64 to index
      %extracted = tensor.extract %17[%c0, %c0, %29, %37] : tensor<1x1x3x6xf32>
      linalg.yield %extracted : f32
    } -> tensor<1x1x6x12xf32>
    return %19 : tensor<1x1x6x12xf32>
  }
}
