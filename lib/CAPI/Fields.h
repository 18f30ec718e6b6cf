//===- Fields.h - Named values for the bindings -----------------*- C++ -*-===//

#ifndef FHELIUM_LIB_CAPI_FIELDS_H
#define FHELIUM_LIB_CAPI_FIELDS_H

#include "fhelium/Support/Real.h"
#include "mlir/CAPI/IR.h"
#include "mlir/IR/Builders.h"

namespace fhelium {

/// Collects named values as attributes. An absent value is left out.
class Fields {
public:
  explicit Fields(mlir::MLIRContext *context) : builder(context) {}

  template <typename T>
  Fields &add(llvm::StringRef name, T value) {
    if (mlir::Attribute attr = convert(value))
      fields.append(name, attr);
    return *this;
  }
  operator MlirAttribute() {
    return wrap(fields.getDictionary(builder.getContext()));
  }

private:
  mlir::Attribute convert(bool value) { return builder.getBoolAttr(value); }
  mlir::Attribute convert(int64_t value) {
    return builder.getI64IntegerAttr(value);
  }
  mlir::Attribute convert(Real value) { return builder.getF64FloatAttr(value); }
  mlir::Attribute convert(llvm::StringRef value) {
    return builder.getStringAttr(value);
  }
  mlir::Attribute convert(mlir::Attribute value) { return value; }
  mlir::Attribute convert(mlir::Type value) {
    return mlir::TypeAttr::get(value);
  }
  mlir::Attribute convert(std::optional<int64_t> value) {
    return value ? convert(*value) : nullptr;
  }
  template <typename T>
  mlir::Attribute convert(llvm::ArrayRef<T> values) {
    return builder.getArrayAttr(
        llvm::map_to_vector(values, [&](T value) { return convert(value); }));
  }

  mlir::Builder builder;
  mlir::NamedAttrList fields;
};

} // namespace fhelium

#endif // FHELIUM_LIB_CAPI_FIELDS_H
