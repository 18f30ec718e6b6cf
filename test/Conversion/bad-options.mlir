// RUN: not fhelium-opt %s --fhelium-to-fhe=p-bits=5 2>&1 | FileCheck %s --check-prefix=SPECIAL
// SPECIAL: error: {{.*}}p_bits
// RUN: not fhelium-opt %s --fhelium-to-rotom=log-n=30 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: error: log_n must be from {{6|12}} to 17
// RUN: not fhelium-opt %s --fhelium-to-rotom --convert-rotom-to-fhe --fhe-place-levels=levels=1000 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: error: {{.*}}1000
func.func @main(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = arith.mulf %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
