// RUN: fhelium-opt %s --verify-diagnostics
!eval = !rns.poly<64, eval, [257]>
func.func @three_by_one(%x: !eval) {
  // expected-error @+1 {{needs two lists of the same, non-zero length}}
  %0 = rns.dot [%x, %x, %x], [%x] : !eval
  return
}
