// RUN: --split-input-file
memref.global constant @w : memref<1xf32> = dense_resource<w>
{-# dialect_resources: { builtin: { w: "0x040000000000803F" } } #-}

// -----

func.func private @declared() {-# external_resources: { tool: { on: true } } #-}

// -----

%0 = arith.constant true
%1 = ub.poison : i1
scf.if %0 {
}
{-# #-}
