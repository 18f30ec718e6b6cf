//===- RNSOps.cpp - Polynomial arithmetic and launch plans ----------------===//

#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Support/Modular.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;
using fhelium::material::isConfigured;
using material::parseMaterials;
using material::printMaterials;

using Operands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

static ParseResult parseFactors(OpAsmParser &parser, Operands &lhs,
                                Operands &rhs) {
  if (parser.parseOperandList(lhs, OpAsmParser::Delimiter::Square) ||
      parser.parseComma() ||
      parser.parseOperandList(rhs, OpAsmParser::Delimiter::Square))
    return failure();
  if (lhs.size() != rhs.size())
    return parser.emitError(parser.getNameLoc(),
                            "needs two lists of the same, non-zero length");
  return success();
}

static void printFactors(OpAsmPrinter &printer, Operation *, OperandRange lhs,
                         OperandRange rhs) {
  printer << '[' << lhs << "], [" << rhs << ']';
}

#define GET_OP_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static LogicalResult verifyRows(Operation *op, Value buffer, uint64_t first,
                                uint64_t count) {
  auto type = cast<ShapedType>(buffer.getType());
  if (!type.hasStaticShape() || type.getRank() < 2 ||
      first >= uint64_t(type.getDimSize(0)) ||
      count > type.getDimSize(0) - first)
    return op->emitOpError() << "reads " << count << " row(s) from row "
                             << first << " of " << type;
  return success();
}

static LogicalResult verifyRowLength(Operation *op, Value buffer,
                                     int64_t degree) {
  if (cast<ShapedType>(buffer.getType()).getDimSize(1) != degree)
    return op->emitOpError() << "needs rows of " << degree << " words";
  return success();
}

static LogicalResult verifyDomain(Operation *op, Value poly, Domain domain) {
  if (getPolyType(poly).getDomain() != domain)
    return op->emitOpError()
           << "works in the " << stringifyDomain(domain) << " domain; use rns."
           << (domain == Domain::Evaluations ? "ntt" : "intt") << " first";
  return success();
}

LogicalResult LoadOp::verify() {
  int64_t words = getSource().getType().getDimSize(1);
  int64_t degree = getType().getDegree();
  if (words != degree &&
      !(llvm::isPowerOf2_64(words) && words <= degree / kMinRepeat))
    return emitOpError() << "needs rows of " << degree
                         << " words, or of a power of two up to "
                         << degree / kMinRepeat;
  return verifyRows(*this, getSource(), getRow(), getType().getPrimes().size());
}

LogicalResult FromIntegersOp::verify() {
  if (failed(verifyRowLength(*this, getSource(), getType().getDegree())))
    return failure();
  return verifyRows(*this, getSource(), getRow(), 1);
}

LogicalResult SampleOp::verify() {
  if (!llvm::is_contained({"uniform", "ternary", "error"}, getDistribution()))
    return emitOpError() << "draws from \"uniform\", \"ternary\" or \"error\"";
  return success();
}

LogicalResult StackOp::verify() {
  int64_t limbs = 0;
  for (Value input : getInputs()) {
    if (failed(verifyRowLength(*this, getResult(),
                               getPolyType(input).getDegree())))
      return failure();
    limbs += getPolyType(input).getPrimes().size();
  }
  if (!limbs || limbs != getType().getDimSize(0))
    return emitOpError() << "gives one row for each of its " << limbs
                         << " limbs, and needs at least one";
  return success();
}

LogicalResult SelectOp::verify() {
  for (Value input : getInputs())
    if (getPolyType(input).getDegree() != getType().getDegree() ||
        getPolyType(input).getDomain() != getType().getDomain())
      return emitOpError() << "keeps the degree and the domain";
  return success();
}

LogicalResult DotOp::verify() {
  if (getLhs().empty() || getNumOperands() % 2)
    return emitOpError() << "needs two lists of the same, non-zero length";
  return verifyDomain(*this, getResult(), Domain::Evaluations);
}

static LogicalResult verifyResidues(Operation *op, ArrayRef<int64_t> residues) {
  if (!llvm::all_of_zip(
          residues, getPolyType(op->getResult(0)).getPrimes(),
          [](int64_t r, int64_t prime) { return r >= 0 && r < prime; }))
    return op->emitOpError() << "needs one residue in [0, p) for each prime p";
  return success();
}

LogicalResult ScaleOp::verify() { return verifyResidues(*this, getResidues()); }
LogicalResult OffsetOp::verify() {
  return verifyResidues(*this, getResidues());
}

LogicalResult PermuteOp::verify() {
  int64_t degree = getType().getDegree();
  if (getGalois() % 2 == 0 || getGalois() >= uint64_t(2 * degree))
    return emitOpError() << "needs an odd exponent below " << 2 * degree;
  return verifyDomain(*this, getInput(), Domain::Evaluations);
}

template <typename Transform>
static LogicalResult verifyTransform(Transform op, Domain from, Domain to) {
  PolyType input = op.getInput().getType();
  if (input.getDomain() != from || op.getType() != input.withDomain(to))
    return op.emitOpError() << "goes from " << stringifyDomain(from) << " to "
                            << stringifyDomain(to) << " over the same primes";
  return success();
}

LogicalResult NttOp::verify() {
  return verifyTransform(*this, Domain::Coefficients, Domain::Evaluations);
}

LogicalResult InverseNttOp::verify() {
  return verifyTransform(*this, Domain::Evaluations, Domain::Coefficients);
}

LogicalResult ConvertOp::verify() {
  PolyType input = getInput().getType();
  if (input.getDegree() != getType().getDegree() ||
      input.getDomain() != getType().getDomain())
    return emitOpError() << "keeps the degree and the domain";
  SmallVector<int64_t> primes(input.getPrimes());
  llvm::append_range(primes, getType().getPrimes());
  if (!getFactors().empty() &&
      !llvm::all_of_zip(getFactors(), primes,
                        [](int64_t factor, int64_t prime) {
                          return factor > 0 && factor < prime;
                        }))
    return emitOpError()
           << "needs one factor in [1, p) for each prime p of its "
              "input, and then of its result";
  return verifyDomain(*this, getInput(), Domain::Coefficients);
}

LogicalResult BatchOp::verifyRegions() {
  Block &calls = getRegion().front();
  if (calls.empty() || !llvm::all_of(calls, [&](Operation &op) {
        return isa<CallOp>(op) && cast<CallOp>(op).getKernel() ==
                                      cast<CallOp>(calls.front()).getKernel();
      }))
    return emitOpError() << "holds one or more calls of one kernel";
  return success();
}

LogicalResult CallOp::verify() {
  if (getRows().size() != getBuffers().size())
    return emitOpError() << "needs one row for each buffer";
  for (auto [buffer, row] : llvm::zip_equal(getBuffers(), getRows()))
    if (failed(verifyRows(*this, buffer, row, 1)))
      return failure();
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!symbols.lookupNearestSymbolFrom<FunctionOpInterface>(*this, getKernel()))
    return emitOpError() << "names no kernel: " << getKernel();
  return success();
}

//===----------------------------------------------------------------------===//
// Folders
//===----------------------------------------------------------------------===//

static bool isZero(Value poly) {
  auto select = poly.getDefiningOp<SelectOp>();
  return select && select.getInputs().empty();
}

OpFoldResult SelectOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (!getInputs().empty() && getInputs().front().getType() == getType())
    return getInputs().front();
  return {};
}

OpFoldResult AddOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (isZero(getLhs()))
    return getRhs();
  return isZero(getRhs()) ? getLhs() : OpFoldResult();
}

OpFoldResult SubOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  return isZero(getRhs()) ? getLhs() : OpFoldResult();
}

OpFoldResult ScaleOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (llvm::all_of(getResidues(), [](int64_t r) { return r == 1; }))
    return getInput();
  auto inner = getInput().getDefiningOp<ScaleOp>();
  if (!inner || isConfigured(inner))
    return {};
  SmallVector<int64_t> products;
  for (auto [a, b, prime] : llvm::zip_equal(getResidues(), inner.getResidues(),
                                            getType().getPrimes()))
    products.push_back(mulMod(a, b, prime));
  setResidues(products);
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult OffsetOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (llvm::all_of(getResidues(), [](int64_t r) { return r == 0; }))
    return getInput();
  return {};
}

OpFoldResult PermuteOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  return getGalois() == 1 ? getInput() : OpFoldResult();
}

OpFoldResult NttOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  auto inverse = getInput().getDefiningOp<InverseNttOp>();
  return inverse && !isConfigured(inverse) ? inverse.getInput()
                                           : OpFoldResult();
}

OpFoldResult InverseNttOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  auto forward = getInput().getDefiningOp<NttOp>();
  return forward && !isConfigured(forward) ? forward.getInput()
                                           : OpFoldResult();
}
