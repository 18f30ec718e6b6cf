"""The CKKS scheme, as the client and the preparation of weights need it."""
