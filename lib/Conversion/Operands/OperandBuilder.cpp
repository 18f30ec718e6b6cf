//===- OperandBuilder.cpp - Materials for the ops of one function ---------===//

#include "OperandBuilder.h"
#include "fhelium/Dialect/FHE/Analysis/Cost.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::material;

bool fhelium::runsTransforms(Operation *op) {
  return (isa<rns::NttOp, rns::InverseNttOp, fhe::RescaleOp>(op) ||
          !fhe::getKeySteps(op).empty()) &&
         !op->getDiscardableAttr(kImplementationName);
}

std::string fhelium::getKeyName(int64_t step) {
  return step ? "key.rotate." + std::to_string(step) : "key.relinearize";
}

LogicalResult fhelium::verifyNames(MaterialUser op) {
  if (op.getMaterials().empty() || isa<InvokeOp>(op) ||
      op->getDiscardableAttr(kImplementationName))
    return success();
  SmallVector<std::string> known =
      llvm::map_to_vector(fhe::getKeySteps(op), getKeyName);
  if (isa<rns::PermuteOp>(op))
    known = {"permutation"};
  else if (isa<rns::ConvertOp>(op))
    known = {"conversion"};
  else if (isa<fhe::EncodeOp>(op))
    known = {"order", "twist", "rounding"};
  else
    known.append({"parameters", "forward_*", "inverse_*"});
  for (Attribute each : op.getMaterialNames()) {
    StringRef name = cast<StringAttr>(each);
    if (llvm::none_of(known, [&](StringRef own) {
          return own.consume_back("*") ? name.starts_with(own) : name == own;
        }))
      return emitError(op.getLoc())
             << "'" << op->getName() << "' reads no operand called " << name
             << "; it reads " << llvm::join(known, ", ");
  }
  return success();
}

OperandBuilder::OperandBuilder(func::FuncOp function)
    : function(function), module(cast<ModuleOp>(function->getParentOp())) {
  if (fhe::ParametersAttr parameters = fhe::getParameters(function)) {
    chain = parameters.getChain();
    canonical = llvm::to_vector(llvm::concat<int64_t>(chain->q, chain->p));
  } else if (auto primes =
                 module->getAttrOfType<DenseI64ArrayAttr>(rns::kPrimesName)) {
    canonical = llvm::to_vector(primes.asArrayRef());
  }
  for (DeclareOp op : module.getOps<DeclareOp>())
    described.try_emplace(
        {op.getValueType(), op.getDescriptionAttr(), op.getLabelAttr()}, op);

  for (Operation &op : function.front()) {
    if (auto ref = dyn_cast<MaterialRefOp>(op))
      references.try_emplace({ref.getSymbolAttr().getAttr(), ref.getType()},
                             ref);
    else if (auto handle = dyn_cast<ResourceRefOp>(op))
      references.try_emplace({handle.getSymbolAttr(), handle.getType()},
                             handle);
    else if (isa<rns::NttOp, rns::InverseNttOp>(op))
      usedPrimes[rns::getPolyType(op.getResult(0)).getDegree()].insert_range(
          rns::getPolyType(op.getResult(0)).getPrimes());
    else if (runsTransforms(&op))
      for (int64_t step : fhe::getKeySteps(&op))
        keyLevels[step] = std::max(keyLevels[step], getLevel(&op).value_or(0));
  }
}

std::optional<int64_t> OperandBuilder::getLevel(Operation *op) const {
  std::optional<int64_t> level =
      fhe::getCiphertextType(op->getOperand(0)).getLevel();
  return chain && level <= chain->getTopLevel() ? level : std::nullopt;
}

rns::Needs OperandBuilder::getKeys(Operation *op) {
  MLIRContext *context = op->getContext();
  rns::Needs needs;
  for (int64_t step : fhe::getKeySteps(op)) {
    if (!getLevel(op) || chain->p.empty())
      break;
    int64_t level = keyLevels.lookup(step);
    needs.push_back(NeedAttr::get(
        context, getKeyName(step), getKeyName(step),
        RankedTensorType::get({chain->countKeyRows(level), chain->getDegree()},
                              IntegerType::get(context, 64)),
        fhe::KeyAttr::get(context, step ? std::optional(step) : std::nullopt,
                          level),
        /*label=*/nullptr));
  }
  return needs;
}

std::optional<rns::Ring> OperandBuilder::getRing(MaterialUser op) {
  auto poly = dyn_cast<rns::PolyType>(op->getResultTypes()[0]);
  if (!poly && !getLevel(op))
    return std::nullopt;
  int64_t degree = poly ? poly.getDegree() : chain->getDegree();
  for (rns::Ring ring :
       {rns::Ring{degree, rns::getDescribedPrimes(op, symbols)},
        rns::Ring{degree, canonical}})
    if (ring.covers(poly ? poly.getPrimes() : ArrayRef(canonical)))
      return ring;
  return rns::Ring{degree, usedPrimes[degree].getArrayRef()};
}

rns::Needs OperandBuilder::getTables(Operation *op, rns::Ring ring,
                                     rns::ScheduleAttr schedule) {
  rns::Needs needs{ring.getParameters(op->getContext())};
  if (!schedule || !schedule.getWidth() || !schedule.fits(ring.degree))
    return needs;
  if (!isa<rns::InverseNttOp>(op))
    needs.append(ring.getTables(schedule, /*inverse=*/false));
  if (!isa<rns::NttOp>(op))
    needs.append(ring.getTables(schedule, /*inverse=*/true));
  return needs;
}

DeclareOp OperandBuilder::declare(NeedAttr need) {
  SymbolTable &table = symbols.getSymbolTable(module);
  Attribute identity = need.getDescription();
  if (!identity) {
    auto named = table.lookup<DeclareOp>(need.getSymbol());
    if (named && named.getValueType() == need.getOperandType())
      return named;
    identity = SymbolRefAttr::get(need.getContext(), need.getSymbol());
  }
  DeclareOp &shared =
      described[{need.getOperandType(), identity, need.getLabel()}];
  if (!shared) {
    shared = material::declare(table, function, need.getSymbol(),
                               need.getOperandType(), need.getDescription());
    shared.setLabelAttr(need.getLabel());
  }
  return shared;
}

Value OperandBuilder::provide(NeedAttr need) {
  Value &known = provided[need];
  if (known)
    return known;
  ImplicitLocOpBuilder builder(function.getLoc(), function.getBody());
  if (lastReference)
    builder.setInsertionPointAfter(lastReference);
  DeclareOp declaration =
      isa<HandleType>(need.getOperandType()) ? nullptr : declare(need);
  StringAttr symbol = declaration ? declaration.getSymNameAttr()
                                  : builder.getStringAttr(need.getSymbol());
  Value &reference = references[{symbol, need.getOperandType()}];
  if (!reference) {
    reference =
        declaration
            ? Value(material::reference(builder, builder.getLoc(), declaration))
            : Value(ResourceRefOp::create(builder, need.getOperandType(),
                                          symbol));
    lastReference = reference.getDefiningOp();
  } else if (Operation *op = reference.getDefiningOp();
             op != &function.front().front()) {
    if (op == lastReference)
      lastReference = op->getPrevNode();
    op->moveBefore(&function.front().front());
  }
  return known = reference;
}

void OperandBuilder::supply(MaterialUser op, ArrayRef<NeedAttr> needs) {
  for (NeedAttr need : needs)
    if (!op.getMaterial(need.getName()))
      op.addMaterial(need.getName(), provide(need));
}
