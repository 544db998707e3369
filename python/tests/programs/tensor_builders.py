"""Builds ops of the dialects that machine-learning compilers write, and of `llvm`."""

from _harness import load, show

ir, T = load("ir", "extras.types")
affine, arith, complex, func, linalg, llvm, tensor, vector = (
    load(f"dialects.{name}") for name in ("affine", "arith", "complex", "func", "linalg", "llvm", "tensor", "vector")
)

with ir.Context(), ir.Location.unknown():
    i8, i32, f32, index = T.i8(), T.i32(), T.f32(), T.index()
    d0, d1, d2 = (ir.AffineDimExpr.get(number) for number in range(3))
    identity = ir.AffineMap.get_identity(2)
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):

        @func.func(T.tensor(4, 8, f32), T.tensor(8, 2, f32), index)
        def layer(a, b, n):
            zero = arith.constant(f32, 0.0)
            product = linalg.matmul(a, b, outs=[linalg.fill(zero, outs=[tensor.empty([4, 2], f32)])])

            @linalg.generic([product], [product], [identity, identity], [linalg.IteratorType.parallel] * 2)
            def clipped(x, _):
                return arith.maximumf(x, zero)

            @linalg.reduce([T.tensor(4, f32)], [clipped], [tensor.empty([4], f32)], [1])
            def sums(x: f32, total: f32):
                return arith.addf(x, total)

            @tensor.generate(T.tensor(ir.ShapedType.get_dynamic_size(), index), [n])
            def counting(i: index):
                return i

            maps = [ir.AffineMap.get(3, 0, list(pair)) for pair in ((d0, d2), (d2, d1), (d0, d1))]
            linalg.contract(a, b, outs=[product], indexing_maps=maps)
            linalg.transpose(a, outs=[tensor.empty([8, 4], f32)], permutation=[1, 0])
            linalg.broadcast(sums, outs=[tensor.empty([4, n], f32)], dimensions=[1])
            linalg.unpack(linalg.pack(a, tensor.empty([2, 2, 2, 4], f32), [0, 1], [2, 4]), a, [0, 1], [2, 4])
            return tensor.concat(T.tensor(8, f32), 0, [sums, sums]), tensor.extract(counting, [n])

        @func.func(T.memref(1, 9, 2, i8), T.memref(3, 2, 5, i8), T.memref(1, 3, 5, i32), T.memref(4, 4, i8))
        def buffers(image, kernel, out, square):
            linalg.conv_1d_nwc_wcf(image, kernel, outs=[out], strides=[2], dilations=[2])
            late = linalg.MatmulOp([], [square, square], [square], cast=linalg.TypeFn.cast_unsigned)
            linalg.fill_builtin_region(late.operation)

        @func.func(T.memref(8, 8, f32), index)
        def loops(buffer, n):
            for i in affine.for_(0, n, 2):
                for j, total in affine.for_(0, 8, iter_args=[arith.constant(f32, 0.0)]):
                    affine.yield_([arith.addf(total, affine.load(f32, buffer, [i, j], identity))])
                choice = affine.AffineIfOp(ir.IntegerSet.get(1, 0, [d0 - 2], [False]), cond_operands=[i])
                with ir.InsertionPoint(choice.then_block):
                    affine.apply(ir.AffineMap.get(1, 0, [d0 * 3]), [i])
                    affine.yield_([])
                affine.yield_([])

        @func.func(T.memref(8, 8, f32), index, f32)
        def vectors(buffer, n, x):
            tile = vector.transfer_read(T.vector(2, 4, f32), buffer, [n, n], identity, x, [True, False])
            row = vector.extract(tile, [], [1])
            vector.transfer_write(None, vector.insert(row, tile, [], [0]), buffer, [n, n], identity, [False, False])
            maps = [ir.AffineMapAttr.get(ir.AffineMap.get(1, 0, results)) for results in ([d0], [d0], [])]
            dot = vector.contract(f32, row, row, x, maps, ir.Attribute.parse("[#vector.iterator_type<reduction>]"))
            vector.print_(source=dot, punctuation=vector.PrintPunctuation.Comma)
            pair = complex.create_(T.complex(f32), vector.reduction(f32, vector.CombiningKind.MAXNUMF, row), dot)
            return complex.abs(pair)

        pointer = llvm.PointerType.get()
        signature = ir.TypeAttr.get(llvm.FunctionType.get(i32, [pointer]))
        function = llvm.LLVMFuncOp("bump", signature, linkage=ir.Attribute.parse("#llvm.linkage<internal>"))
        with ir.InsertionPoint(function.body.blocks.append(pointer)):
            one = llvm.mlir_constant(ir.IntegerAttr.get(i32, 1))
            place = function.body.blocks[0].arguments[0]
            old = llvm.atomicrmw(llvm.AtomicBinOp.add, place, one, llvm.AtomicOrdering.seq_cst)
            less = llvm.icmp(llvm.ICmpPredicate.slt, old, llvm.load(i32, place))
            llvm.return_(arg=llvm.intr_smax(llvm.zext(i32, less), one))

    module.operation.verify()
    print(module)
    node = llvm.StructType.get_identified("node")
    show(
        """
        [type(op).__name__ for op in module.body.operations[1].entry_block.operations]
        [type(op).__name__ for op in function.body.blocks[0].operations]
        [op.name for op in module.body.operations[1].entry_block.operations[0].regions[0].blocks[0].operations]
        (choice := module.body.operations[2].entry_block.operations[0].body.operations[2]).else_block
        str(vector.CombiningKind.XOR), str(llvm.Linkage.LinkonceODR)
        affine.AffineForOp(identity, 4, lower_bound_operands=[])
        linalg.transpose(one, outs=[one, one], permutation=[0])
        node.name, node.opaque, node.body
        !node.set_body([i32, llvm.ArrayType.get(pointer, 2)], packed=True)
        str(node), node.opaque, node.packed, node.body[1].num_elements
        !node.set_body([i32])
        llvm.StructType.new_identified("node", [i8]).name != "node"
        str(llvm.StructType.get_literal([i8, f32])), str(llvm.StructType.get_opaque("hidden"))
        ir.Type.parse("!llvm.ptr<3>").address_space
        (variadic := llvm.FunctionType.get(i32, [i8], is_var_arg=True)).is_var_arg, variadic.num_inputs, str(variadic)
        """,
        globals(),
    )
