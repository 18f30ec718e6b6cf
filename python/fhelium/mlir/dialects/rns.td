include "fhelium/Dialect/RNS/IR/RNSOps.td"
