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

func.func @zero_divisor(%x: f32 {secret.secret}) -> f32 {
  %zero = arith.constant 0.0 : f32
  // expected-error @+1 {{division by zero}}
  %0 = arith.divf %x, %zero : f32
  return %0 : f32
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
  // expected-error @+1 {{a reduction must be a sum, a maximum or a minimum onto the output}}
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

!t = tensor<512x512xf32>
func.func @huge_secret_product(%x: !t {secret.secret}, %out: !t) -> !t {
  %0 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      ins(%x, %x : !t, !t) outs(%out : !t) {
  ^body(%a: f32, %b: f32, %total: f32):
    // expected-error @+1 {{an intermediate tensor has more than 67108864 elements}}
    %difference = arith.subf %a, %b : f32
    %sum = arith.addf %total, %difference : f32
    linalg.yield %sum : f32
  } -> !t
  return %0 : !t
}

// -----

func.func @unknown_op(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{'arith.remf' is not supported; docs/mlir.md lists the ops}}
  %0 = arith.remf %x, %x : f32
  return %0 : f32
}

// -----

func.func @secret_power(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{the base or the exponent of a power must be one constant}}
  %0 = math.powf %x, %x : f32
  return %0 : f32
}

// -----

func.func @huge_power(%x: f32 {secret.secret}) -> f32 {
  %n = arith.constant 1.0e10 : f32
  // expected-error @+1 {{an integer exponent must be at most 2^30}}
  %0 = math.powf %x, %n : f32
  return %0 : f32
}

// -----

func.func @secret_integer(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{'arith.fptosi' gives an integer that is not known while compiling}}
  %0 = arith.fptosi %x : f32 to i32
  %1 = arith.sitofp %0 : i32 to f32
  return %1 : f32
}

// -----

func.func @undefined_integer(%x: f32 {secret.secret}) -> f32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  // expected-error @+1 {{'arith.remsi' has no defined result for these constants}}
  %0 = arith.remsi %one, %zero : i32
  %1 = arith.sitofp %0 : i32 to f32
  return %1 : f32
}

// -----

func.func @huge_integer(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{an integer beyond 2^53 is not supported}}
  %0 = arith.constant 9223372036854775807 : i64
  %1 = arith.sitofp %0 : i64 to f32
  return %1 : f32
}

// -----

func.func @half_a_domain(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{a domain needs both domain_lower and domain_upper}}
  %0 = math.exp %x {domain_lower = 1.0} : f32
  return %0 : f32
}

// -----

func.func @reversed_domain(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{with the lower below the upper}}
  %0 = math.exp %x {domain_lower = 1.0, domain_upper = -1.0} : f32
  return %0 : f32
}

// -----

func.func @infinite_domain(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{as finite numbers}}
  %0 = math.exp %x {domain_lower = 1.0, domain_upper = 0x7F800000 : f32} : f32
  return %0 : f32
}

// -----

func.func @elided_weights(%x: f32 {secret.secret}) -> tensor<4xf32> {
  // expected-error @+1 {{the file has no data for the resource '__elided__'}}
  %0 = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @short_resource(%x: f32 {secret.secret}) -> tensor<4xf32> {
  // expected-error @+1 {{the resource 'short' has 4 bytes, but 'tensor<4xf32>' needs 16}}
  %0 = arith.constant dense_resource<short> : tensor<4xf32>
  return %0 : tensor<4xf32>
}
{-# dialect_resources: {builtin: {short: "0x040000000000803F"}} #-}

// -----

func.func private @outside(f32) -> f32
func.func @no_body(%x: f32 {secret.secret}) -> f32 {
  // expected-error @+1 {{@outside needs a body}}
  %0 = call @outside(%x) : (f32) -> f32
  return %0 : f32
}

// -----

func.func private @ping(%x: f32) -> f32 {
  %0 = call @pong(%x) : (f32) -> f32
  return %0 : f32
}
func.func private @pong(%x: f32) -> f32 {
  // expected-error @+1 {{@ping calls itself}}
  %0 = call @ping(%x) : (f32) -> f32
  return %0 : f32
}
func.func @recursion(%x: f32 {secret.secret}) -> f32 {
  %0 = call @ping(%x) : (f32) -> f32
  return %0 : f32
}

// -----

func.func @argmax(%x: tensor<2xf32> {secret.secret}) -> tensor<f32> {
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %places = arith.constant dense<[0.0, 1.0]> : tensor<2xf32>
  // expected-error @+1 {{an argmax, or another reduction whose results depend on one another, is not supported}}
  %0:2 = linalg.reduce ins(%x, %places : tensor<2xf32>, tensor<2xf32>) outs(%lowest, %zero : tensor<f32>, tensor<f32>)
      dimensions = [0] (%a: f32, %here: f32, %best: f32, %place: f32) {
    %wins = arith.cmpf ogt, %a, %best : f32
    %value = arith.maximumf %a, %best : f32
    %where = arith.select %wins, %here, %place : f32
    linalg.yield %value, %where : f32, f32
  }
  return %0#1 : tensor<f32>
}

// -----

func.func @tensor_in_a_body(%x: tensor<2xf32> {secret.secret}) -> tensor<2xf32> {
  %first = arith.constant 0 : index
  %0 = linalg.map ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) (%a: f32, %old: f32) {
    // expected-error @+1 {{'tensor.splat' is not supported in a linalg body}}
    %1 = tensor.splat %a : tensor<2xf32>
    %2 = tensor.extract %1[%first] : tensor<2xf32>
    linalg.yield %2 : f32
  }
  return %0 : tensor<2xf32>
}

// -----

func.func @outside_the_tensor(%x: tensor<2xf32> {secret.secret}) -> f32 {
  %2 = arith.constant 2 : index
  // expected-error @+1 {{the index 2 is outside an axis of size 2}}
  %0 = tensor.extract %x[%2] : tensor<2xf32>
  return %0 : f32
}

// -----

func.func @secret_index(%x: tensor<2xf32>, %y: f32 {secret.secret}) -> f32 {
  %zero = arith.constant 0.0 : f32
  %negative = arith.cmpf olt, %y, %zero : f32
  %wide = arith.extui %negative : i1 to i32
  // expected-error @+1 {{'arith.index_cast' gives an integer that is not known while compiling}}
  %i = arith.index_cast %wide : i32 to index
  %0 = tensor.extract %x[%i] : tensor<2xf32>
  return %0 : f32
}

// -----

func.func @wrong_cast(%x: tensor<2xf32> {secret.secret}) -> tensor<3xf32> {
  %0 = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  // expected-error @+1 {{a tensor of shape [2] cannot become a 'tensor<3xf32>'}}
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

func.func @encoding(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  // expected-error @+1 {{drop its encoding}}
  %0 = tensor.empty() : tensor<4xf32, "packed">
  %1 = tensor.cast %0 : tensor<4xf32, "packed"> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

func.func @short_parts(%x: tensor<4xf32> {secret.secret}) -> tensor<9xf32> {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  // expected-error @+1 {{the parts do not make up a 'tensor<9xf32>'}}
  %1 = tensor.concat dim(0) %0, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<9xf32>
  return %1 : tensor<9xf32>
}

// -----

func.func @zero_stride(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{an inserted slice needs non-zero strides}}
  %0 = tensor.insert_slice %x into %x[0] [4] [%zero] : tensor<4xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @huge_offset(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %far = arith.constant 4294967296 : index
  // expected-error @+1 {{offsets, sizes and strides must be constants below 2^31}}
  %0 = tensor.extract_slice %x[%far] [4] [1] : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @varying_padding(%x: tensor<4xf32> {secret.secret}) -> tensor<5xf32> {
  // expected-error @+1 {{every padded element must get the same value}}
  %0 = tensor.pad %x low[1] high[0] {
  ^body(%i: index):
    %a = tensor.extract %x[%i] : tensor<4xf32>
    tensor.yield %a : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

func.func @remainder_by_zero(%x: tensor<4xf32> {secret.secret}) -> f32 {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{this index must be affine in the loops, divide by positive constants only}}
  %i = affine.apply affine_map<()[a] -> (3 mod a)>()[%zero]
  %0 = tensor.extract %x[%i] : tensor<4xf32>
  return %0 : f32
}

// -----

func.func @integer_by_a_secret_branch(%x: tensor<4xf32>, %a: f32 {secret.secret}) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %limit = arith.constant 0.0 : f32
  %negative = arith.cmpf olt, %a, %limit : f32
  // expected-error @+1 {{this branch gives an integer that is not known while compiling}}
  %i = scf.if %negative -> index { scf.yield %zero : index } else { scf.yield %one : index }
  %0 = tensor.extract %x[%i] : tensor<4xf32>
  return %0 : f32
}

// -----

func.func @side_effect(%a: f32 {secret.secret}) -> f32 {
  %buffer = memref.alloca() : memref<f32>
  // expected-error @+1 {{'memref.store' is not supported}}
  memref.store %a, %buffer[] : memref<f32>
  return %a : f32
}

// -----

func.func @long_index_as_data(%x: tensor<4xf32> {secret.secret}) -> tensor<5000000xf32> {
  %0 = tensor.generate {
  ^body(%i: index):
    %n = arith.index_cast %i : index to i64
    // expected-error @+1 {{an index that is used as data takes more than 4194304 values}}
    %a = arith.sitofp %n : i64 to f32
    tensor.yield %a : f32
  } : tensor<5000000xf32>
  return %0 : tensor<5000000xf32>
}

// -----

func.func @irregular(%x: tensor<4096xf32> {secret.secret}) -> tensor<4096xf32> {
  %size = arith.constant 4096 : index
  %0 = tensor.generate {
  ^body(%i: index):
    %square = arith.muli %i, %i : index
    %j = arith.remui %square, %size : index
    // expected-error @+1 {{these indices are too irregular for a tensor of this size}}
    %a = tensor.extract %x[%j] : tensor<4096xf32>
    tensor.yield %a : f32
  } : tensor<4096xf32>
  return %0 : tensor<4096xf32>
}

// -----

func.func @too_many_terms(%x: tensor<1024x1024xf32> {secret.secret}) -> tensor<1024x1024xf32> {
  // expected-error @+1 {{this op has more than 268435456 terms}}
  %0 = linalg.matmul ins(%x, %x : tensor<1024x1024xf32>, tensor<1024x1024xf32>)
      outs(%x : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %0 : tensor<1024x1024xf32>
}
