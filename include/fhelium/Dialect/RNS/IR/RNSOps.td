//===- RNSOps.td - Polynomial arithmetic and launch plans --*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_RNS_IR_RNSOPS_TD
#define FHELIUM_DIALECT_RNS_IR_RNSOPS_TD

include "fhelium/Dialect/Material/IR/MaterialInterfaces.td"
include "fhelium/Dialect/RNS/IR/RNSAttrs.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// Limbs in memory, one to a row.
def RNS_Rows : ConfinedType<StaticShapeTensorOf<[I64]>, [HasAnyRankOfPred<[2]>],
    "integer tensor of rank 2", "::mlir::RankedTensorType">;
def RNS_Sampler : Type<
    CPred<"::fhelium::rns::isSampler($_self)">, "a handle of kind \"sampler\"">;

//===----------------------------------------------------------------------===//
// Polynomials
//===----------------------------------------------------------------------===//

class RNS_PolyOp<string mnemonic, list<Trait> traits = []>
    : AssignableOp<RNS_Dialect, mnemonic, traits> {
  let results = (outs RNS_Poly:$result);
  let hasVerifier = 1;
}

class RNS_ReadOp<string mnemonic> : RNS_PolyOp<mnemonic> {
  let arguments = (ins RNS_Rows:$source,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$row);
  let assemblyFormat = [{
    $source `[` $row `]` attr-dict `:` type($source) `->` qualified(type($result))
  }];
}

def RNS_LoadOp : RNS_ReadOp<"load"> {
  let summary = "Views consecutive rows of residues in [0, p) as limbs";
  let description = [{
    Rows may be shorter than the degree by a factor of 8 or more. Each word then
    stands for that many consecutive positions.
  }];
}

def RNS_FromIntegersOp : RNS_ReadOp<"from_integers"> {
  let summary = "Reduces one row of integers modulo every prime";
  let description = [{
    The low 50 bits of each word are read as a two's complement number.
  }];
}

def RNS_SampleOp : Op<RNS_Dialect, "sample", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Draws rows of fresh random integers";
  let description = [{
    `distribution` is "uniform" words, "ternary" values or "error" values. A draw
    is an effect on the sampler, so no pass merges, drops or freezes it.
  }];
  let arguments = (ins RNS_Sampler:$sampler, StrAttr:$distribution);
  let results = (outs RNS_Rows:$result);
  let assemblyFormat = [{
    $distribution `from` $sampler attr-dict `:` type($sampler) `->` type($result)
  }];
  let hasVerifier = 1;
}

def RNS_StackOp : RNS_PolyOp<"stack"> {
  let summary = "Lays out the limbs of polynomials as rows, in [0, p)";
  let arguments = (ins Variadic<RNS_Poly>:$inputs);
  let results = (outs RNS_Rows:$result);
  let assemblyFormat = "$inputs attr-dict `:` functional-type(operands, results)";
}

def RNS_SelectOp : RNS_PolyOp<"select"> {
  let summary = "Picks limbs by their primes, for free";
  let description = [{
    Each limb comes from the first input that has its prime, and is zero if none
    has. So this op drops limbs, pads with zeros, concatenates, and makes zero.
  }];
  let arguments = (ins Variadic<RNS_Poly>:$inputs);
  let assemblyFormat = "$inputs attr-dict `:` functional-type(operands, results)";
  let hasFolder = 1;
}

class RNS_BinaryOp<string mnemonic, list<Trait> traits = []> : RNS_PolyOp<
    mnemonic, !listconcat(traits, [SameOperandsAndResultType])> {
  let arguments = (ins RNS_Poly:$lhs, RNS_Poly:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
  let hasVerifier = 0;
  let hasFolder = 1;
}

def RNS_AddOp : RNS_BinaryOp<"add", [Commutative]> {
  let summary = "Sum";
}

def RNS_SubOp : RNS_BinaryOp<"sub"> {
  let summary = "Difference";
}

def RNS_DotOp : RNS_PolyOp<"dot",
    [SameOperandsAndResultType, SameVariadicOperandSize]> {
  let summary = "Sum of products, accumulated without reduction";
  let arguments = (ins Variadic<RNS_Poly>:$lhs, Variadic<RNS_Poly>:$rhs);
  let assemblyFormat = [{
    custom<Factors>($lhs, $rhs) attr-dict `:` qualified(type($result))
  }];
}

class RNS_ScalarOp<string mnemonic>
    : RNS_PolyOp<mnemonic, [SameOperandsAndResultType]> {
  let arguments = (ins RNS_Poly:$input, DenseI64ArrayAttr:$residues);
  let assemblyFormat = "$input `,` $residues attr-dict `:` qualified(type($result))";
  let hasFolder = 1;
}

def RNS_ScaleOp : RNS_ScalarOp<"scale"> {
  let summary = "Multiplies each limb by its own residue";
}

def RNS_OffsetOp : RNS_ScalarOp<"offset"> {
  let summary = "Adds to every position of each limb its own residue";
}

def RNS_PermuteOp : RNS_PolyOp<"permute",
    [AllTypesMatch<["input", "result"]>, MaterialUser]> {
  let summary = "The automorphism X -> X^galois, on evaluations";
  let arguments = !con((ins RNS_Poly:$input, I64Attr:$galois), NamedMaterials);
  let assemblyFormat = !strconcat("$input `by` $galois", WithMaterials,
      "attr-dict `:` qualified(type($result))");
  let hasFolder = 1;
}

class RNS_TabledOp<string mnemonic> : RNS_PolyOp<mnemonic, [MaterialUser]> {
  let assemblyFormat = !strconcat("$input", WithMaterials,
      "attr-dict `:` qualified(type($input)) `->` qualified(type($result))");
}

class RNS_TransformOp<string mnemonic> : RNS_TabledOp<mnemonic> {
  let arguments = !con((ins RNS_Poly:$input), NamedMaterials);
  let hasFolder = 1;
}

def RNS_NttOp : RNS_TransformOp<"ntt"> {
  let summary = "From coefficients to evaluations";
}

def RNS_InverseNttOp : RNS_TransformOp<"intt"> {
  let summary = "From evaluations to coefficients";
}

def RNS_ConvertOp : RNS_TabledOp<"convert"> {
  let summary = "Fast conversion of coefficients to other primes";
  let description = [{
    With Q the product of the input's primes q, and [.] the residue nearest zero,
    the result is the integer

        sum over q of [x * (Q/q)^-1 mod q] * Q/q

    which is x plus a small multiple of Q, without bias. It is the only op that
    mixes limbs.

    A ModDown also has `factors`: a non-zero residue to multiply each limb of the
    input by, and then one for each limb of the result. They cost nothing, as they
    are part of its table.
  }];
  let arguments = !con((ins RNS_Poly:$input,
      DefaultValuedOptionalAttr<DenseI64ArrayAttr, "{}">:$factors), NamedMaterials);
}

//===----------------------------------------------------------------------===//
// Launch plans
//===----------------------------------------------------------------------===//

class RNS_MemoryOp<string mnemonic> : Op<RNS_Dialect, mnemonic> {
  let results = (outs Res<MemRefRankOf<[I64], [2]>, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def RNS_ArenaOp : RNS_MemoryOp<"arena"> {
  let summary = "Limbs that pass from one launch to a later one";
}

def RNS_ScratchOp : RNS_MemoryOp<"scratch"> {
  let summary = "Limbs that live within a task; each thread has its own";
}

def RNS_StagingOp : RNS_MemoryOp<"staging"> {
  let summary = "Rows that kernels write for a `material.invoke` to read";
}

class RNS_GroupOp<string mnemonic, string parent> : Op<RNS_Dialect, mnemonic,
    [NoTerminator, SingleBlock, NoRegionArguments, HasParent<parent>]> {
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
}

def RNS_LaunchOp : RNS_GroupOp<"launch", "::mlir::func::FuncOp"> {
  let summary = "Tasks or batches that may run in parallel, followed by a barrier";
}

def RNS_TaskOp : RNS_GroupOp<"task", "LaunchOp"> {
  let summary = "Calls that one thread makes in order, on limbs of one prime";
}

def RNS_BatchOp : RNS_GroupOp<"batch", "LaunchOp"> {
  let summary = "Independent calls of one GPU kernel, which run as one grid";
  let description = [{
    The grid has `blocks` blocks along x, and one call for each y.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$blocks);
  let assemblyFormat = "`blocks` $blocks $region attr-dict";
  let hasRegionVerifier = 1;
}

def RNS_CallOp : Op<RNS_Dialect, "call",
    [ParentOneOf<["TaskOp", "BatchOp"]>,
     DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel on rows of buffers";
  let description = [{
    The kernel receives an array of pointers, one to entry `rows[i]` of each
    buffer's first axis, and the array of `words`. Its results come first.
  }];
  let arguments = (ins SymbolRefAttr:$kernel, Variadic<AnyShaped>:$buffers,
                       DenseI64ArrayAttr:$rows, DenseI64ArrayAttr:$words);
  let assemblyFormat = [{
    $kernel `(` $buffers `)` `rows` $rows `words` $words attr-dict
    `:` type($buffers)
  }];
  let hasVerifier = 1;
}

#endif // FHELIUM_DIALECT_RNS_IR_RNSOPS_TD
