// RUN: fhelium-opt %s --verify-roundtrip --mlir-print-local-scope | FileCheck %s

// CHECK: a = #rotom.layout<n = 16, dims = {{\[}}[R:2:1], [0:4:1], [G:2:1]]>
module @strides_are_optional attributes {test.a = #rotom.layout<n = 16, dims = [[R:2], [0:4], [G:2]]>} {}

// CHECK{LITERAL}: <n = 16, dims = [[R:2:1], [0:4:1], [G:2:1]]>
module @numbers_for_r_and_g attributes {test.a = #rotom.layout<n = 16, dims = [[-1:2:1], [0:4:1], [-2:2:1]]>} {}

// CHECK{LITERAL}: <n = 2, rolls = [(1, 0)], dims = [[0:3:1] | [1:2:1]]>
module @keys_in_any_order attributes {test.a = #rotom.layout<dims = [[0:3] | [1:2]], rolls = [(1, 0)], n = 2>} {}

// CHECK{LITERAL}: <n = 2, dims = [[0:2:1]]>
module @no_rolls attributes {test.a = #rotom.layout<n = 2, rolls = [], dims = [[0:2]]>} {}

#piece = #rotom.dim<[1:8]>
// CHECK{LITERAL}: test.a = #rotom.layout<n = 8, dims = [[0:5:1] | [1:8:1]]>, test.b = #rotom.dim<[1:8:1]>
module @dim_attributes attributes {
  test.a = #rotom.layout<n = 8, dims = [#rotom.dim<[0:5]> | #piece]>, test.b = #piece} {}

// CHECK{LITERAL}: <n = 4, rolls = [(axis 0, axis 1), (3, 0)], dims = [[0:3:2], [1:2:1] | [0:2:1], [1:2:2]]>
module @axis_rolls attributes {test.a = #rotom.layout<n = 4, rolls = [(axis 0, axis 1), (3, 0)],
  dims = [[0:3:2], [1:2:1] | [0:2:1], [1:2:2]]>} {}

// CHECK{LITERAL}: <n = 4, rolls = [(1, 0)], dims = [[G:2:1] | [0:4:1]]>
module @ciphertext_gap_that_rolls attributes {test.a = #rotom.layout<n = 4, rolls = [(1, 0)], dims = [[G:2] | [0:4]]>} {}

// CHECK{LITERAL}: <n = 2, dims = [[0:3:1] | [1:1:1], [2:2:1]]>
module @extent_one_goes_to_the_slots attributes {test.a = #rotom.layout<n = 2, dims = [[0:3] | [1:1], [2:2]]>} {}

// CHECK{LITERAL}: test.a = #rotom.layout<n = 1, dims = [[0:3:1] |]>, test.b = #rotom.layout<n = 1, dims = []>
module @one_slot attributes {
  test.a = #rotom.layout<n = 1, dims = [[0:3] |]>, test.b = #rotom.layout<n = 1, dims = []>} {}
