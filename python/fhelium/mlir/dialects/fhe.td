include "fhelium/Dialect/FHE/IR/FHEOps.td"
