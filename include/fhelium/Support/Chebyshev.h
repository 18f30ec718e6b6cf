//===- Chebyshev.h - Polynomials on the interval from -1 to 1 ---*- C++ -*-===//
//
// A series lists the coefficients of T_0, T_1, ..., where T_k(cos t) = cos(kt).
// No T_k leaves [-1, 1], so a series of any degree keeps its precision, where
// one in powers of x would cancel huge terms.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_SUPPORT_CHEBYSHEV_H
#define FHELIUM_SUPPORT_CHEBYSHEV_H

#include "mlir/IR/Diagnostics.h"

namespace fhelium {

using Reals = std::vector<double>;
/// A function, from a list of points to its values there.
using Sampler = llvm::function_ref<Reals(llvm::ArrayRef<double>)>;

constexpr int64_t kMaxSeriesDegree = 4095;

mlir::LogicalResult
verifySeries(llvm::ArrayRef<double> series,
             llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

Reals evaluateSeries(llvm::ArrayRef<double> series,
                     llvm::ArrayRef<double> points);
/// The series that agrees with `function` at the zeros of T_(degree + 1).
Reals interpolate(Sampler function, int64_t degree);

/// Ascending points from -1 to 1: the extrema of T_`intervals`, and more that
/// close in on each corner and on both ends.
Reals makeGrid(int64_t intervals, llvm::ArrayRef<double> corners = {});

/// The largest absolute value, or infinity if one is NaN.
double getLargest(llvm::ArrayRef<double> values);

/// The last place on the way from `from` to `to` where `holds`, as it does at
/// `from`.
double bisect(double from, double to, llvm::function_ref<bool(double)> holds);

enum class Parity { None, Even, Odd };

/// The series of least greatest error against `values` at the ascending
/// `points`, by Remez's exchange. With a parity, the points are positive. There
/// must be several for each coefficient.
Reals fitMinimax(llvm::ArrayRef<double> points, llvm::ArrayRef<double> values,
                 int64_t degree, Parity parity);

} // namespace fhelium

#endif // FHELIUM_SUPPORT_CHEBYSHEV_H
