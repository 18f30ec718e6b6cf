// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a layout needs both n and dims}}
#a = #rotom.layout<n = 4>

// -----

// expected-error @+1 {{a layout needs both n and dims}}
#a = #rotom.layout<dims = [[0:4]]>

// -----

// expected-error @+1 {{'n' is given twice}}
#a = #rotom.layout<n = 4, n = 4, dims = [[0:4]]>

// -----

// expected-error @+1 {{unknown key 'pieces'; a layout has n, rolls and dims}}
#a = #rotom.layout<n = 4, pieces = [[0:4]]>

// -----

// expected-error @+1 {{a layout has only one '|'}}
#a = #rotom.layout<n = 4, dims = [[0:2] | [1:2] | [2:4]]>

// -----

// expected-error @+1 {{with n = 4 the layout has 1 ciphertext piece(s), not 0; write '|' after the last of them}}
#a = #rotom.layout<n = 4, dims = [[0:2], [1:4]]>

// -----

// expected-error @+1 {{with n = 8 the layout has 0 ciphertext piece(s), not 1}}
#a = #rotom.layout<n = 8, dims = [[0:2] | [1:4]]>

// -----

// expected-error @+1 {{a piece's axis is a tensor axis, R or G, not -3}}
#a = #rotom.dim<[-3:4:1]>

// -----

// expected-error @+1 {{a piece's extent and stride must be positive}}
#a = #rotom.layout<n = 4, dims = [[0:0]]>

// -----

// expected-error @+1 {{a piece's extent and stride must be positive}}
#a = #rotom.dim<[0:4:0]>

// -----

// expected-error @+1 {{n must be positive}}
#a = #rotom.layout<n = 0, dims = [[0:4]]>

// -----

// expected-error @+1 {{a layout has at most 256 pieces, 256 rolls and 2^48 slots}}
#a = #rotom.layout<n = 4, dims = [[0:4294967296], [1:4294967296] | [2:4]]>

// -----

// expected-error @+1 {{the slot pieces fill 4 of 32 slots; put [G:8:1] or [R:8:1] in front of them}}
#a = #rotom.layout<n = 32, dims = [[0:4]]>

// -----

// expected-error @+1 {{slot piece 1 needs an extent and a stride that are powers of two}}
#a = #rotom.layout<n = 6, dims = [[0:2], [1:3]]>

// -----

// expected-error @+1 {{slot piece 1 needs an extent and a stride that are powers of two}}
#a = #rotom.layout<n = 4, dims = [[0:3:1] | [0:4:3]]>

// -----

// expected-error @+1 {{piece 1 is a gap among the ciphertext pieces}}
#a = #rotom.layout<n = 2, dims = [[0:3], [G:4] | [1:2]]>

// -----

// expected-error @+1 {{the pieces of axis 0 must tile it: expected stride 4, found 8}}
#a = #rotom.layout<n = 8, dims = [[0:2:8], [0:4:1]]>

// -----

// expected-error @+1 {{the pieces of axis 1 must tile it: expected stride 2, found 1}}
#a = #rotom.layout<n = 4, dims = [[1:2], [1:2]]>

// -----

// expected-error @+1 {{a roll argument is a piece's position or 'axis A', and neither is negative}}
#a = #rotom.layout<n = 4, rolls = [(-1, 0)], dims = [[0:2], [1:2]]>

// -----

// expected-error @+1 {{a roll names piece 2, but there are only 2}}
#a = #rotom.layout<n = 4, rolls = [(0, 2)], dims = [[0:2], [1:2]]>

// -----

// expected-error @+1 {{'axis 1' needs an axis of two or more pieces; name a single piece by its position}}
#a = #rotom.layout<n = 4, rolls = [(axis 1, 0)], dims = [[0:2], [1:2]]>

// -----

// expected-error @+1 {{only a tensor piece or axis can be rolled, not R or G}}
#a = #rotom.layout<n = 4, rolls = [(0, 1)], dims = [[R:2], [0:2]]>

// -----

// expected-error @+1 {{axis 0 cannot be rolled by itself}}
#a = #rotom.layout<n = 4, rolls = [(0, 1)], dims = [[0:2:2], [0:2:1]]>

// -----

// expected-error @+1 {{a gap of extent 4 cannot roll an extent of 2; use R for repeated shifts}}
#a = #rotom.layout<n = 8, rolls = [(1, 0)], dims = [[G:4], [0:2]]>

// -----

// expected-error @+1 {{the layout has more than 268435456 slots in all}}
!a = tensor<4xf64, #rotom.layout<n = 4, dims = [[R:1000000000] | [0:4]]>>

// -----

// expected-error @+1 {{the layout packs axis 1 of a tensor of rank 1}}
!a = tensor<2xf64, #rotom.layout<n = 4, dims = [[0:2], [1:2]]>>

// -----

// expected-error @+1 {{a packed tensor needs a static, non-empty shape}}
!a = tensor<?xf64, #rotom.layout<n = 4, dims = [[0:4]]>>

// -----

// expected-error @+1 {{the layout holds 4 of the 5 elements of axis 0}}
!a = tensor<5xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
