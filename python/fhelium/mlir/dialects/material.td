include "fhelium/Dialect/Material/IR/MaterialOps.td"
