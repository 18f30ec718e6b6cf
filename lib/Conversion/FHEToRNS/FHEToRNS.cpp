//===- FHEToRNS.cpp - Lower CKKS operations to polynomial arithmetic ------===//

#include "../Operands/OperandBuilder.h"
#include "Evaluator.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace fhelium {
#define GEN_PASS_DEF_CONVERTFHETORNS
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

namespace {
using Ciphertexts = SmallVector<Parts, 1>;

/// Encoded public slots, with rows [row, limb].
struct Plaintexts {
  Value rows;
  rns::PolyType type;
};

/// Emits polynomial ops in a new block of the entry. The old block, with only
/// its public ops left, becomes the function that prepares materials.
class Lowering {
public:
  Lowering(func::FuncOp entry, ParametersAttr parameters, bool isStochastic)
      : entry(entry), isStochastic(isStochastic), chain(parameters.getChain()),
        symbols(entry->getParentOp()),
        builder(entry.getLoc(), entry.getContext()), evaluator(builder, chain) {
  }

  void run();

private:
  RankedTensorType getRowsType(CiphertextType type);
  Plaintexts encode(Operation *user, double scale, bool extended);
  Value define(Operation *user, Value value);
  Value load(Plaintexts plaintexts, int64_t row);
  Ciphertexts unstack(Value rows, CiphertextType type);
  Value stack(Value value);
  Ciphertexts lower(Operation *op);
  Ciphertexts lowerInvoke(material::InvokeOp op);
  Ciphertexts lowerTransform(LinearTransformOp op, const Ciphertexts &input);
  Ciphertexts lowerDot(DotOp op);
  /// Ops that need the same rotation of one value share it.
  Parts rotate(Value value, int64_t index, int64_t step);
  Parts lowerRotateSum(RotateSumOp op, Parts sum);
  void outlinePublicOps(Block &old);

  func::FuncOp entry;
  bool isStochastic;
  Chain chain;
  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  Evaluator evaluator;
  DenseMap<Value, Ciphertexts> lowered;
  DenseMap<std::tuple<Value, int64_t, int64_t, Value>, Parts> rotated;
  /// The whole op that a value's pending division by P belongs to.
  DenseMap<Value, material::MaterialUser> sources;
  int64_t plaintextCount = 0;
};
} // namespace

/// What an op's public factor is multiplied by.
static double getScaleRatio(Operation *op) {
  return getCiphertextType(op->getResult(0)).getScale() /
         getCiphertextType(op->getOperand(0)).getScale();
}

RankedTensorType Lowering::getRowsType(CiphertextType type) {
  int64_t limbs = chain.getPrimes(*type.getLevel()).size();
  return RankedTensorType::get(
      {type.getCount() * type.getParts() * limbs, chain.getDegree()},
      builder.getI64Type());
}

Plaintexts Lowering::encode(Operation *user, double scale, bool extended) {
  Value plain = user->getOperand(1);
  rns::PolyType type = evaluator.getType(
      *getCiphertextType(user->getOperand(0)).getLevel(), extended);
  ArrayRef<int64_t> shape = cast<ShapedType>(plain.getType()).getShape();
  int64_t words = std::max<int64_t>(2 * shape[1], 1 << kMinLogDegree);
  if (words * rns::kMinRepeat > chain.getDegree())
    words = chain.getDegree();
  auto rowsType = RankedTensorType::get(
      {shape[0] * int64_t(type.getPrimes().size()), words},
      builder.getI64Type());
  ImplicitLocOpBuilder prepare(user->getLoc(), user);
  return {
      define(user, EncodeOp::create(prepare, rowsType, plain, APFloat(scale),
                                    type.getPrimes(), isStochastic,
                                    ValueRange(), /*names=*/nullptr)),
      type};
}

/// Hands a value of the public computation to the entry, as a material.
Value Lowering::define(Operation *user, Value value) {
  auto declaration = material::declare(
      symbols, entry, "plaintext." + Twine(plaintextCount++), value.getType());
  ImplicitLocOpBuilder prepare(user->getLoc(), user);
  material::DefineOp::create(prepare, declaration.getSymName(), value);
  return material::reference(builder, user->getLoc(), declaration);
}

Ciphertexts Lowering::unstack(Value rows, CiphertextType type) {
  Plaintexts polys{rows, evaluator.getType(*type.getLevel(), false)};
  Ciphertexts result(type.getCount());
  int64_t row = 0;
  for (Parts &parts : result)
    for (int64_t part = 0; part < type.getParts(); ++part)
      parts.push_back(load(polys, row++));
  return result;
}

Value Lowering::stack(Value value) {
  evaluator.source = sources.lookup(value);
  SmallVector<Value> polys;
  for (const Parts &parts : lowered.at(value))
    polys.append(evaluator.lower(parts));
  return rns::StackOp::create(builder, getRowsType(getCiphertextType(value)),
                              polys);
}

Ciphertexts Lowering::lowerInvoke(material::InvokeOp op) {
  CiphertextType type = getCiphertextType(op);
  IRMapping mapping;
  for (Value input : op.getInputs())
    if (!mapping.contains(input))
      mapping.map(input,
                  isCiphertext(input) ? stack(input) : define(op, input));
  SmallVector<Value> materials = llvm::map_to_vector(
      op.getMaterials(), [&](Value value) { return evaluator.import(value); });
  auto copy = cast<material::InvokeOp>(builder.clone(*op, mapping));
  copy.getMaterialsMutable().assign(materials);
  copy.setPrimes(chain.getPrimes(*type.getLevel()));
  copy.getResult().setType(getRowsType(type));
  return unstack(copy, type);
}

Value Lowering::load(Plaintexts plaintexts, int64_t row) {
  return evaluator.load(plaintexts.rows,
                        row * plaintexts.type.getPrimes().size(),
                        plaintexts.type);
}

Ciphertexts Lowering::lowerTransform(LinearTransformOp op,
                                     const Ciphertexts &input) {
  using Step = std::pair<int64_t, int64_t>; // A ciphertext and a rotation.
  Bsgs schedule = op.getSchedule();
  int64_t slots = op.getType().getSlots();
  SmallVector<Diagonal> diagonals = op.getDiagonals();
  std::map<Step, Parts> babies;
  std::map<Step, SmallVector<size_t>> giants;
  auto getBaby = [&](Diagonal diagonal) {
    return Step(diagonal.source, schedule.getBabyStep(diagonal.shift, slots));
  };
  bool extended = false;
  for (auto [index, diagonal] : llvm::enumerate(diagonals)) {
    babies[getBaby(diagonal)];
    extended |= getBaby(diagonal).second != 0;
    giants[{diagonal.target, schedule.getGiantStep(diagonal.shift, slots)}]
        .push_back(index);
  }
  for (auto &[step, parts] : babies)
    parts = extended ? rotate(op.getInput(), step.first, step.second)
                     : evaluator.lower(input[step.first]);

  Plaintexts coefficients;
  if (op.getCoefficients())
    coefficients = encode(op, getScaleRatio(op), extended);
  // All inner sums come first, while the baby steps are in cache.
  SmallVector<Parts> sums;
  for (ArrayRef<size_t> terms : llvm::make_second_range(giants)) {
    auto factors = llvm::map_to_vector(
        terms, [&](size_t index) { return babies[getBaby(diagonals[index])]; });
    if (op.getCoefficients()) {
      sums.push_back(evaluator.multiplyPlain(
          factors, llvm::map_to_vector(terms, [&](size_t index) {
            return load(coefficients, index);
          })));
      continue;
    }
    Parts &sum = sums.emplace_back();
    for (const Parts &factor : factors)
      sum = evaluator.add(sum, factor);
  }

  Ciphertexts result(op.getType().getCount());
  SmallVector<Step> steps = getGiantSteps(diagonals, schedule, slots);
  for (size_t i = steps.size(); i--;) {
    Parts &total = result[steps[i].first];
    int64_t step = steps[i].second;
    total = schedule.isParallel
                ? evaluator.add(total, evaluator.rotate(sums[i], step))
                : evaluator.rotate(evaluator.add(total, sums[i]), step);
  }
  for (Parts &parts : result)
    if (parts.empty())
      parts = evaluator.getZero(*op.getType().getLevel());
  return result;
}

Parts Lowering::rotate(Value value, int64_t index, int64_t step) {
  Value key = step ? evaluator.source.getMaterial(getKeyName(step)) : Value();
  Parts &result = rotated[{value, index, step, key}];
  if (result.empty())
    result = evaluator.rotate(lowered.at(value)[index], step);
  return result;
}

Parts Lowering::lowerRotateSum(RotateSumOp op, Parts sum) {
  for (ArrayRef<int64_t> steps : getRotateSumRounds(op.getCount(), op.getStep(),
                                                    op.getType().getSlots())) {
    Parts input = sum;
    for (int64_t step : steps)
      sum = evaluator.add(sum, evaluator.rotate(input, step));
  }
  return sum;
}

Ciphertexts Lowering::lowerDot(DotOp op) {
  SmallVector<std::array<Ciphertexts, 2>> factors(op.getType().getCount());
  for (auto [target, lhs, rhs] : llvm::zip_equal(
           op.getTargets(), op.getLhsSources(), op.getRhsSources())) {
    factors[target][0].push_back(lowered.at(op.getLhs())[lhs]);
    factors[target][1].push_back(lowered.at(op.getRhs())[rhs]);
  }
  Ciphertexts result;
  for (auto &[lhs, rhs] : factors)
    result.push_back(evaluator.multiply(lhs, rhs));
  return result;
}

Ciphertexts Lowering::lower(Operation *op) {
  CiphertextType type = getCiphertextType(op->getResult(0));
  int64_t level = *type.getLevel();
  if (isa<ZeroOp>(op)) {
    Parts zero = evaluator.getZero(level);
    zero.resize(type.getParts(), zero.front());
    return Ciphertexts(type.getCount(), zero);
  }
  if (auto invoke = dyn_cast<material::InvokeOp>(op))
    return lowerInvoke(invoke);
  if (auto dot = dyn_cast<DotOp>(op))
    return lowerDot(dot);
  Ciphertexts input = lowered.at(op->getOperand(0));
  if (isa<ConfineOp>(op))
    return input;
  if (auto transform = dyn_cast<LinearTransformOp>(op))
    return lowerTransform(transform, input);

  Plaintexts plain;
  if (isa<AddPlainOp, MulPlainOp>(op))
    plain =
        encode(op, isProduct(op) ? getScaleRatio(op) : type.getScale().value,
               /*extended=*/false);
  for (size_t index = 0; index < input.size(); ++index) {
    const Parts &x = input[index];
    auto y = [&]() -> const Parts & {
      return lowered.at(op->getOperand(1))[index];
    };
    input[index] =
        TypeSwitch<Operation *, Parts>(op)
            .Case([&](AddOp) { return evaluator.add(x, y()); })
            .Case([&](SubOp) { return evaluator.subtract(x, y()); })
            .Case([&](MulOp) { return evaluator.multiply(x, y()); })
            .Case([&](AddPlainOp) {
              return evaluator.add(x, Parts{load(plain, index)});
            })
            .Case([&](MulPlainOp) {
              return evaluator.multiplyPlain(evaluator.lower(x),
                                             load(plain, index));
            })
            .Case([&](AddScalarOp add) {
              return evaluator.offset(x, add.getNumber() * type.getScale());
            })
            .Case([&](MulScalarOp mul) {
              return evaluator.scale(x, mul.getNumber() * getScaleRatio(op));
            })
            .Case([&](UpscaleOp) {
              return evaluator.scale(x, getScaleRatio(op));
            })
            .Case([&](RotateOp rotation) {
              return rotate(rotation.getInput(), index, rotation.getLeftStep());
            })
            .Case([&](RotateSumOp sum) { return lowerRotateSum(sum, x); })
            .Case([&](RelinearizeOp) { return evaluator.relinearize(x); })
            .Case([&](RescaleOp) { return evaluator.rescale(x, level + 1); })
            .Case([&](DropOp) { return evaluator.drop(x, level); });
  }
  return input;
}

void Lowering::outlinePublicOps(Block &old) {
  old.back().erase();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(old)))
    if (llvm::any_of(op.getResults(), isCiphertext))
      op.erase();
  eraseDeadOps(old);
  if (old.empty())
    return old.erase();
  old.eraseArguments(0, old.getNumArguments());
  builder.setLoc(entry.getLoc());
  builder.setInsertionPointToEnd(&old);
  func::ReturnOp::create(builder);

  auto prepare = func::FuncOp::create(entry.getLoc(), "prepare",
                                      builder.getFunctionType({}, {}));
  prepare.setPrivate();
  old.moveBefore(&prepare.getBody(), prepare.getBody().end());
  symbols.insert(prepare);
}

void Lowering::run() {
  Block &old = entry.front();
  Block *block = builder.createBlock(&old);
  for (BlockArgument argument : old.getArguments()) {
    CiphertextType type = getCiphertextType(argument);
    lowered[argument] =
        unstack(block->addArgument(getRowsType(type), argument.getLoc()), type);
  }

  for (Operation &op : old.without_terminator()) {
    if (op.getNumResults() != 1 || !isCiphertext(op.getResult(0)))
      continue;
    builder.setLoc(op.getLoc());
    material::MaterialUser source;
    if (runsTransforms(&op))
      source = cast<material::MaterialUser>(op);
    for (Value operand : op.getOperands())
      source = source ? source : sources.lookup(operand);
    evaluator.source = sources[op.getResult(0)] = source;
    Ciphertexts result = lower(&op);
    lowered[op.getResult(0)] = std::move(result);
  }

  builder.setLoc(old.back().getLoc());
  func::ReturnOp::create(
      builder, llvm::map_to_vector(old.back().getOperands(),
                                   [&](Value value) { return stack(value); }));

  outlinePublicOps(old);
  updateSignature(entry);
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
}

/// Declares the keys that `op` lacks, and checks the materials that it has.
static LogicalResult prepareKeys(OperandBuilder &operands,
                                 material::MaterialUser op,
                                 const Chain &chain) {
  if (!llvm::all_of(op.getMaterials(), [](Value value) {
        return isa_and_nonnull<material::MaterialRefOp,
                               material::ResourceRefOp>(value.getDefiningOp());
      }))
    return emitError(op.getLoc())
           << "the materials of '" << op->getName()
           << "' must come from material.ref or material.resource";
  if (auto invoke = dyn_cast<material::InvokeOp>(op.getOperation())) {
    for (Type type : invoke.getInputs().getTypes())
      if (auto plain = dyn_cast<RankedTensorType>(type);
          !isa<CiphertextType>(type) && !(plain && plain.hasStaticShape()))
        return emitError(op.getLoc())
               << "an implementation cannot take " << type << " as an input";
    return success();
  }
  operands.supply(op, operands.getKeys(op));
  for (int64_t step : getKeySteps(op)) {
    Value key = op.getMaterial(getKeyName(step));
    auto role =
        dyn_cast_or_null<KeyAttr>(material::describe(key, operands.symbols));
    int64_t level = *getCiphertextType(op->getOperand(0)).getLevel();
    if (!role || role.getStep().value_or(0) != step ||
        role.getLevel() < level || role.getLevel() > chain.getTopLevel() ||
        key.getType() !=
            RankedTensorType::get(
                {chain.countKeyRows(role.getLevel()), chain.getDegree()},
                IntegerType::get(op.getContext(), 64)))
      return emitError(op.getLoc())
             << "the operand " << getKeyName(step) << " of '" << op->getName()
             << "' must be declared as a #fhe.key of that step, for level "
             << level << " or above, with the rows of such a key";
  }
  return success();
}

static LogicalResult convert(func::FuncOp entry, bool isStochastic) {
  ParametersAttr parameters = getParameters(entry);
  FailureOr<int64_t> slots =
      verifyProgram(entry.front(), /*allowsInvokes=*/true);
  if (failed(slots) || failed(material::verifyNoneDeferred(entry.front())))
    return failure();
  if (!parameters ||
      !cast<CiphertextType>(entry.getResultTypes()[0]).hasScale())
    return emitError(entry.getLoc())
           << "parameters or scales are missing; run --fhelium-to-fhe first";
  if (2 * *slots > parameters.getDegree())
    return emitError(entry.getLoc())
           << *slots << " slots do not fit a ring of degree "
           << parameters.getDegree();
  auto isInChain = [&](Value value) {
    return !isCiphertext(value) || *getCiphertextType(value).getLevel() <
                                       int64_t(parameters.getLevels().size());
  };
  if (!llvm::all_of(entry.getArguments(), isInChain) ||
      !llvm::all_of(entry.front(), [&](Operation &op) {
        return llvm::all_of(op.getResults(), isInChain);
      }))
    return emitError(entry.getLoc()) << "a level lies above the chain's top";
  if (parameters.getP().empty() && ProgramCost(entry.front()).switchesKeys())
    return emitError(entry.getLoc())
           << "rotations and relinearisations need special primes";
  OperandBuilder operands(entry);
  for (auto op : entry.getOps<material::MaterialUser>())
    if (failed(verifyNames(op)) ||
        failed(prepareKeys(operands, op, parameters.getChain())))
      return failure();
  Lowering(entry, parameters, isStochastic).run();
  return success();
}

namespace {
struct ConvertFHEToRNS : fhelium::impl::ConvertFHEToRNSBase<ConvertFHEToRNS> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::FHE, [&](func::FuncOp entry) {
          return convert(entry, stochasticRounding);
        })))
      signalPassFailure();
  }
};
} // namespace
