// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom --verify-diagnostics

// expected-error @+1 {{no argument is secret; mark the inputs to encrypt with {secret.secret}}}
func.func @nothing_secret(%x: f32) -> f32 {
  return %x : f32
}

// -----

func.func @no_result(%x: f32 {secret.secret}) {
  // expected-error @+1 {{the function returns nothing}}
  return
}

// -----

// expected-error @+1 {{'tensor<4xi32>' is not supported; CKKS computes on real numbers, so use f32 or f64 tensors}}
func.func @integers(%x: tensor<4xi32> {secret.secret}) -> tensor<4xi32> {
  return %x : tensor<4xi32>
}

// -----

// expected-error @+1 {{'tensor<?xf32>' needs a static, non-empty shape}}
func.func @dynamic(%x: tensor<?xf32> {secret.secret}) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

// -----

// expected-error @+1 {{'tensor<0xf32>' needs a static, non-empty shape}}
func.func @empty(%x: tensor<0xf32> {secret.secret}) -> tensor<0xf32> {
  return %x : tensor<0xf32>
}

// -----

// expected-error @+1 {{has more than 67108864 elements}}
func.func @huge(%x: f32 {secret.secret}, %w: tensor<4294967296x4294967296xf32>) -> f32 {
  return %x : f32
}

// -----

material.declare @arg1 : tensor<f64>
// expected-error @+1 {{the symbol @arg1 is needed for a public argument; rename it}}
func.func @taken_symbol(%x: f32 {secret.secret}, %w: f32) -> f32 {
  return %x : f32
}

// -----

func.func @infinity(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{a constant holds NaN or infinity}}
  %0 = arith.constant 0x7F800000 : f32
  return %0 : f32
}

// -----

func.func @sparse(%x: f32 {secret.secret}) -> tensor<4xf32> {
  // expected-error @+1 {{this kind of constant is not supported; write it as dense<...>}}
  %0 = arith.constant sparse<[[1]], [2.0]> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @transcendental(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{'math.tan' is not supported; a program may use}}
  %0 = math.tan %x : f32
  return %0 : f32
}

// -----

func.func @secret_divisor(%x: f32 {secret.secret}, %w: f32) -> f32 {
  // expected-error @+1 {{division by a secret value is not supported}}
  %0 = arith.divf %w, %x : f32
  return %0 : f32
}

// -----

func.func @zero_divisor(%x: f32 {secret.secret}) -> f32 {
  %zero = arith.constant 0.0 : f32
  // expected-error @+1 {{division by zero}}
  %0 = arith.divf %x, %zero : f32
  return %0 : f32
}

// -----

func.func @root(%x: f32 {secret.secret}) -> f32 {
  %half = arith.constant 0.5 : f32
  // expected-error @+1 {{an exponent must be a constant integer from 0 to 2^30}}
  %0 = math.powf %x, %half : f32
  return %0 : f32
}

// -----

func.func private @split(f32) -> (f32, f32)
func.func @two_results(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{'func.call' is not supported: an op must have exactly one result}}
  %0:2 = call @split(%x) : (f32) -> (f32, f32)
  return %0#0 : f32
}

// -----

material.declare @w : tensor<4xf32>
func.func @single_precision_weight(%x: f32 {secret.secret}) -> tensor<4xf32> {
  // expected-error @+1 {{declare a weight as an f64 tensor}}
  %w = material.ref @w : tensor<4xf32>
  return %w : tensor<4xf32>
}

// -----

#same = affine_map<(i) -> (i)>
func.func @secret_weight(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  // expected-error @+1 {{a weight must be public}}
  %0 = rotom.linear %x at #same times %x at #same : tensor<4xf64> : tensor<4xf64> -> tensor<4xf64>
  return %0 : tensor<4xf64>
}

// -----

func.func @product_reduction(%x: tensor<4xf32> {secret.secret}, %out: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{the only supported reduction is a sum onto the output}}
  %0 = linalg.reduce { arith.mulf } ins(%x : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}

// -----

func.func @scatter(%x: tensor<4xf32> {secret.secret}, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-error @+1 {{the result's indexing map must list each parallel loop once}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<4xf32>) outs(%out : tensor<4x4xf32>) {
  ^body(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

func.func @lookup_in_a_body(%x: tensor<f32> {secret.secret}) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%x : tensor<f32>) {
  ^body(%old: f32):
    // expected-error @+1 {{'tensor.extract' is not supported in a linalg body}}
    %1 = tensor.extract %x[] : tensor<f32>
    linalg.yield %1 : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

!t = tensor<512x512xf32>
func.func @huge_secret_product(%x: !t {secret.secret}, %out: !t) -> !t {
  // expected-error @+1 {{an intermediate tensor has more than 67108864 elements}}
  %0 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      ins(%x, %x : !t, !t) outs(%out : !t) {
  ^body(%a: f32, %b: f32, %total: f32):
    %difference = arith.subf %a, %b : f32
    %sum = arith.addf %total, %difference : f32
    linalg.yield %sum : f32
  } -> !t
  return %0 : !t
}
