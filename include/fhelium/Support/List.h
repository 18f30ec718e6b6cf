//===- List.h - The syntax of ListParameter ---------------------*- C++ -*-===//

#ifndef FHELIUM_SUPPORT_LIST_H
#define FHELIUM_SUPPORT_LIST_H

#include "mlir/IR/DialectImplementation.h"

namespace fhelium {

template <typename T>
mlir::FailureOr<llvm::SmallVector<T>> parseList(mlir::AsmParser &parser) {
  llvm::SmallVector<T> list;
  auto parseElement = [&]() -> mlir::ParseResult {
    mlir::FailureOr<T> element = mlir::FieldParser<T>::parse(parser);
    if (mlir::failed(element))
      return mlir::failure();
    list.push_back(*element);
    return mlir::success();
  };
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square,
                                     parseElement))
    return mlir::failure();
  return list;
}

template <typename T>
void printList(mlir::AsmPrinter &printer, llvm::ArrayRef<T> list) {
  printer << '[';
  llvm::interleaveComma(list, printer, [&](T element) { printer << element; });
  printer << ']';
}

} // namespace fhelium

#endif // FHELIUM_SUPPORT_LIST_H
