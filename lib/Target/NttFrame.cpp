//===- NttFrame.cpp - What all NTT families share -------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;
using rns::NttFamily;

NttFrame::NttFrame(const NttKernel &kernel, KernelBuilder &builder)
    : kernel(kernel), builder(builder) {
  auto getWord = [&](int64_t i) { return builder.getWord(builder.integer(i)); };
  arithmetic =
      Arithmetic::create(builder, kernel.wide, [&](rns::Parameter row) {
        Value start =
            builder.getLimb(builder.integer(1 + llvm::to_underlying(row)));
        return builder.load(builder.getI64Type(),
                            builder.advance(start, getWord(0)));
      });
  factor = arithmetic->getConstant(builder.broadcast(getWord(1)));
  constant = arithmetic->getConstant(builder.broadcast(getWord(2)));
  result = builder.getLimb(builder.integer(0));

  int64_t limb = 1 + rns::kParameterRows;
  auto nextLimb = [&] { return builder.getLimb(builder.integer(limb++)); };
  tables.resize(kernel.family == NttFamily::Indexed ? 1 + 2 * kernel.logDegree
                : kernel.family == NttFamily::Radix ? 2
                                                    : 1);
  for (Value &table : tables)
    table = nextLimb();
  while (int64_t(inputs.size()) < kernel.inputs) {
    inputs.push_back(nextLimb());
    if (kernel.tabled)
      multipliers.push_back(
          arithmetic->prepare(arithmetic->loadEntry(nextLimb())));
  }
  if (!kernel.inverse)
    return;
  if (kernel.tabled)
    factor = arithmetic->multiply(factor, multipliers[0]);
  multipliers = {arithmetic->prepare(factor)};
}

Residue NttFrame::read(Loader load, bool isFirst) {
  if (!isFirst)
    return {arithmetic->fromWords(load(result)), held.bound, held.clean};
  if (kernel.inverse || !kernel.tabled)
    return arithmetic->decode(load(inputs[0]), kernel.input);
  Residue sum = constant;
  for (auto [input, multiplier] : llvm::zip_equal(inputs, multipliers))
    sum = arithmetic->add(
        sum, arithmetic->multiply(arithmetic->decode(load(input), kernel.input),
                                  multiplier));
  return sum;
}

Value NttFrame::hold(Residue x) {
  written.bound = std::max(written.bound, x.bound);
  written.clean &= x.clean;
  return arithmetic->toWords(x.value);
}

Value NttFrame::finish(Residue x, bool hasFactor) {
  if (kernel.inverse)
    x = arithmetic->add(hasFactor ? x : arithmetic->multiply(x, multipliers[0]),
                        constant);
  return arithmetic->encode(x, kernel.result);
}

void NttFrame::butterfly(Residue &x, Residue &y,
                         std::optional<Multiplier> twiddle) {
  if (twiddle && !kernel.inverse)
    y = arithmetic->multiply(y, *twiddle);
  arithmetic->makeRoom(x, y);
  std::tie(x, y) = std::pair(arithmetic->add(x, y), arithmetic->subtract(x, y));
  if (twiddle && kernel.inverse)
    y = arithmetic->multiply(y, *twiddle);
}

void NttFrame::runStages(
    MutableArrayRef<Residue> tile,
    function_ref<std::optional<Multiplier>(int64_t, int64_t)> getTwiddle) {
  int64_t count = tile.size(), stages = llvm::Log2_64(count);
  for (int64_t i = 0; i < stages; ++i) {
    int64_t stage = kernel.inverse ? stages - 1 - i : i;
    int64_t half = count >> (stage + 1);
    for (int64_t x = 0; x < count; ++x)
      if (!(x & half))
        butterfly(tile[x], tile[x + half], getTwiddle(stage, x / (2 * half)));
  }
}

std::string NttKernel::getName() const {
  return (Twine(inverse ? "intt" : "ntt") + Twine(logDegree) + "_" +
          stringifyNttFamily(family) + Twine(width) + (wide ? "_wide_" : "_") +
          Twine(getLetter(result)) + std::string(inputs, getLetter(input)) +
          (tabled ? "_tab" : ""))
      .str();
}

void NttKernel::generate(ModuleOp module, Target target) const {
  KernelBuilder builder(module, getName(), target);
  NttFrame frame(*this, builder);
  if (family == NttFamily::Indexed)
    emitIndexedNtt(frame);
  else if (family == NttFamily::Radix)
    emitRadixNtt(frame);
  else
    emitGroupedNtt(frame);
}
