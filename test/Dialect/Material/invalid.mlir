// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a range needs finite ends, the lower one first}}
#reversed = #material.range<1.0, -1.0>

// -----

// expected-error @+1 {{a range needs finite ends}}
#infinite = #material.range<0.0, 0x7FF0000000000000>

// -----

// expected-error @+1 {{a magnitude or gain must be finite and not negative}}
#negative = #material.magnitude<-1.0>

// -----

// expected-error @+1 {{a magnitude or gain must be finite and not negative}}
#nan = #material.gain<rows = 0x7FF8000000000000, spectral = 1.0>

// -----

// expected-error @+1 {{a magnitude or gain must be finite and not negative}}
#negative = #material.gain<rows = 1.0, spectral = -1.0>

// -----

// expected-error @+1 {{"material.rang" is not a fact; write material.range = #material.range<LOW, HIGH>}}
func.func private @misspelt(f64 {material.rang = #material.range<0.0, 1.0>})

// -----

// expected-error @+1 {{"material.magnitude" is not a fact}}
func.func private @wrong_kind() -> (f64 {material.magnitude = #material.range<0.0, 1.0>})

// -----

// expected-error @+1 {{"material.range" is not a fact}}
%0 = arith.constant {material.range = [0.0, 1.0]} 1.0 : f64

// -----

// expected-error @+1 {{attribute 'type' failed to satisfy constraint}}
material.declare @unranked : tensor<*xf64>

// -----

// expected-error @+1 {{names @missing, which no material.declare introduces}}
%0 = material.ref @missing : tensor<4xf64>

// -----

func.func @function(%x: tensor<4xf64>) {
  // expected-error @+1 {{names @function, which no material.declare introduces}}
  material.define @function = %x : tensor<4xf64>
  return
}

// -----

material.declare @w : tensor<4xf64>
// expected-error @+1 {{uses @w as 'tensor<5xf64>', but it is declared as 'tensor<4xf64>'}}
%0 = material.ref @w : tensor<5xf64>

// -----

material.declare @w : tensor<4xf64>
func.func @element_type(%x: tensor<4xf32>) {
  // expected-error @+1 {{uses @w as 'tensor<4xf32>', but it is declared as 'tensor<4xf64>'}}
  material.define @w = %x : tensor<4xf32>
  return
}
