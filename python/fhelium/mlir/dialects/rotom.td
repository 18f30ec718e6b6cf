include "fhelium/Dialect/Rotom/IR/RotomOps.td"
