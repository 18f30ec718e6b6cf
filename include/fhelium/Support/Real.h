//===- Real.h - A double as an attribute or type parameter ------*- C++ -*-===//

#ifndef FHELIUM_SUPPORT_REAL_H
#define FHELIUM_SUPPORT_REAL_H

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/bit.h"

namespace fhelium {

/// A double that hashes, and prints with enough digits to parse back exactly.
struct Real {
  Real(double value = 0) : value(value) {}
  operator double() const { return value; }

  friend bool operator==(Real a, Real b) {
    return llvm::bit_cast<uint64_t>(a.value) ==
           llvm::bit_cast<uint64_t>(b.value);
  }
  friend llvm::hash_code hash_value(Real real) {
    return llvm::hash_value(llvm::bit_cast<uint64_t>(real.value));
  }

  double value;
};

mlir::AsmPrinter &operator<<(mlir::AsmPrinter &printer, Real real);

/// `value` with three significant digits, for a diagnostic.
std::string formatBriefly(double value);

} // namespace fhelium

template <>
struct mlir::FieldParser<fhelium::Real> {
  static FailureOr<fhelium::Real> parse(AsmParser &parser) {
    // `parseFloat` wants a point, which people leave out of whole numbers.
    const char *text = parser.getCurrentLocation().getPointer();
    if (!strchr(".eEx", text[strspn(text, "-0123456789")])) {
      int64_t whole;
      if (parser.parseInteger(whole))
        return failure();
      return fhelium::Real(whole);
    }
    double value;
    if (parser.parseFloat(value))
      return failure();
    return fhelium::Real(value);
  }
};

#endif // FHELIUM_SUPPORT_REAL_H
