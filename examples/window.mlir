// Written at the fhe level: the weighted sum of each four neighbouring squares.

!ct = !fhe.ciphertext<count = 1, slots = 4096>

material.declare @weights : tensor<1x4xf64>

func.func @window(%x: !ct) -> !ct {
  %weights = material.ref @weights : tensor<1x4xf64>
  %squares = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %weighted = fhe.mul_plain %squares, %weights : (!ct, tensor<1x4xf64>) -> !ct
  %sums = fhe.rotate_sum %weighted count 4 step 1 : !ct
  return %sums : !ct
}
