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

// -----

// expected-error @+1 {{a need has a name, a symbol, and the type of a ranked tensor or a handle}}
#nameless = #material.need<name = "", symbol = "w", operand_type = tensor<4xf64>>

// -----

// expected-error @+1 {{a need has a name, a symbol, and the type of a ranked tensor or a handle}}
#no_symbol = #material.need<name = "w", symbol = "", operand_type = tensor<4xf64>>

// -----

// expected-error @+1 {{a need has a name, a symbol, and the type of a ranked tensor or a handle}}
#number = #material.need<name = "w", symbol = "w", operand_type = f64>

// -----

// expected-error @+1 {{material.implementation must be a string, on an op with one result}}
%0 = arith.constant {material.implementation = 1} 1.0 : f64

// -----

// expected-error @+1 {{material.implementation must be a string, on an op with one result}}
func.func private @no_result() attributes {material.implementation = "mine"}

// -----

// expected-error @+1 {{material.needs must be a list of #material.need, beside material.implementation}}
%0 = arith.constant {material.needs = []} 1.0 : f64

// -----

// expected-error @+1 {{material.needs must be a list of #material.need}}
%0 = arith.constant {material.implementation = "mine", material.needs = ["w"]} 1.0 : f64

// -----

// expected-error @+1 {{material.bound must be a tensor type, on a material.declare}}
material.declare @w : tensor<4xf64> {material.bound = f64}

// -----

// expected-error @+1 {{material.bound must be a tensor type, on a material.declare}}
%0 = arith.constant {material.bound = tensor<4xf64>} 1.0 : f64

// -----

func.func @repeated_name(%w: tensor<4xf64>) {
  // expected-error @+1 {{needs one distinct name for each material}}
  %0 = material.invoke "mine" for "op"() with(w = %w : tensor<4xf64>, w = %w : tensor<4xf64>)
      {settings = {}, signature = () -> ()} : () -> f64
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
func.func @no_name(%x: !coeff, %w: tensor<4xf64>) {
  // expected-error @+1 {{needs one distinct name for each material}}
  %0 = "rns.ntt"(%x, %w) : (!coeff, tensor<4xf64>) -> !rns.poly<64, eval, [257]>
  return
}

// -----

func.func @number(%w: f64) {
  // expected-error @+1 {{takes tensors and handles as materials, not 'f64'}}
  %0 = material.invoke "mine" for "op"() with(w = %w : f64) {settings = {}, signature = () -> ()} : () -> f64
  return
}
