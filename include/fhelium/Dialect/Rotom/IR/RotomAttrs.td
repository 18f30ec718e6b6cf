//===- RotomAttrs.td - The rotom dialect and its layouts ---*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ROTOMATTRS_TD
#define FHELIUM_DIALECT_ROTOM_IR_ROTOMATTRS_TD

include "fhelium/Support/Parameters.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/TensorEncoding.td"

def Rotom_Dialect : Dialect {
  let name = "rotom";
  let cppNamespace = "::fhelium::rotom";
  let summary = "Where tensor elements lie in ciphertext slots";
  let description = [{
    A tensor whose encoding is a `#rotom.layout` is packed into ciphertexts.
    Elementwise arithmetic on packed tensors stays in `arith`; everything that
    moves data is a public linear map.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let dependentDialects = ["::fhelium::material::MaterialDialect"];
}

def Rotom_DimAttr : AttrDef<Rotom_Dialect, "Dim"> {
  let mnemonic = "dim";
  let summary = "One piece of a layout: [axis:extent:stride]";
  let description = [{
    `axis` is a tensor axis, `R` for replication or `G` for a gap. The stride is
    the piece's place value in the tensor index.
  }];
  let parameters = (ins "int64_t":$axis, "int64_t":$extent, "int64_t":$stride);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr int64_t kReplication = -1, kGap = -2;

    bool isReplication() const { return getAxis() == kReplication; }
    bool isGap() const { return getAxis() == kGap; }
    bool isTensor() const { return getAxis() >= 0; }
  }];
}

def Rotom_LayoutAttr : AttrDef<Rotom_Dialect, "Layout",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "layout";
  let summary = "A packing of a tensor into ciphertexts of n slots";
  let description = [{
    Read an address (ciphertext, slot) as a mixed-radix number with one digit
    per piece. Each roll (FROM, BY), taken last to first, adds BY's index to
    FROM's, modulo FROM's extent. The digits then spell the tensor index.

    ```mlir
    // Ciphertext k, slot i holds A[i, (k + i) mod 4]: the diagonals of A.
    #rotom.layout<n = 4, rolls = [(0, 1)], dims = [[1:4:1] | [0:4:1]]>
    ```

    Rolls are stored flat, as from, by, from, by, ..., with `axis A` as -(A+1).
  }];
  let parameters = (ins "int64_t":$n, ArrayRefParameter<"int64_t">:$rolls,
                        ArrayRefParameter<"DimAttr">:$dims);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The position of the first slot piece.
    size_t getBoundary() const;
    int64_t getNumCiphertexts() const;
    /// The product of the extents of `axis`: its size with padding.
    int64_t getAxisExtent(int64_t axis) const;
    /// The number of slots after which a ciphertext's contents repeat.
    int64_t getPeriod() const;
    /// Whether some roll shifts by the piece at `position`.
    bool isRolledBy(size_t position) const;
    ::llvm::SmallVector<Roll> getRollList() const;
  }];
}

def Rotom_FitAttr : AttrDef<Rotom_Dialect, "Fit"> {
  let mnemonic = "fit";
  let summary = "How a polynomial stands in for a function";
  let description = [{
    From `low` to `high` it errs by at most `error`, which is estimated to take
    `share` of the tolerance. `method` is "series", "sign" or "iteration". `slack`
    is the noise that its operand may have, once that is scaled to [-1, 1]. Unless
    bounds prove that the operand stays inside, it is `guarded`: the client gets it
    too, and checks it.
  }];
  let parameters = (ins RealParameter:$low, RealParameter:$high,
      StringRefParameter<>:$method, "int64_t":$degree, "int64_t":$depth,
      RealParameter:$error, RealParameter:$share, RealParameter:$slack,
      "bool":$guarded);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The largest scaled operand at which the polynomial is still right. It is a
    /// hair past 1, since noise takes an operand of zero past the end of a root.
    double getReach() const;
  }];
}

#endif // FHELIUM_DIALECT_ROTOM_IR_ROTOMATTRS_TD
