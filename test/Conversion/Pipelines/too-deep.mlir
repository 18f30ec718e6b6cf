// RUN: fhelium-opt %s --fhelium-to-fhe=slots=2 --verify-diagnostics

// expected-error-re @+1 {{the program needs 210 levels, and no chain has more than {{[0-9]+}}; make it shallower}}
func.func @main(%x: f32 {secret.secret}) -> f32 {
  %exponent = arith.constant 1073741824 : i32
  %0 = math.fpowi %x, %exponent : f32, i32
  %1 = math.fpowi %0, %exponent : f32, i32
  %2 = math.fpowi %1, %exponent : f32, i32
  %3 = math.fpowi %2, %exponent : f32, i32
  %4 = math.fpowi %3, %exponent : f32, i32
  %5 = math.fpowi %4, %exponent : f32, i32
  %6 = math.fpowi %5, %exponent : f32, i32
  return %6 : f32
}
