"""The dialects' modules, where no comparison with MLIR's bindings covers them."""

import enum
import importlib

import pytest

from isopass import ir
from isopass.dialects import BUILT_IN, affine, arith, bufferization, func, index, linalg, llvm, tensor, vector
from isopass.dialects._derive.enum_names import ENUMS
from isopass.dialects._derive.model import models
from isopass.extras import types as T
from isopass.passmanager import PassManager


@pytest.mark.parametrize("namespace", sorted(BUILT_IN))
def test_each_op_has_a_class_and_a_builder_of_its_own(namespace: str) -> None:
    module = importlib.import_module(f"isopass.dialects.{namespace}")
    for op in models(namespace):
        assert getattr(module, op.class_name).OPERATION_NAME == op.name
        assert callable(getattr(module, op.builder_name))


@pytest.mark.parametrize("namespace", sorted(ENUMS))
def test_each_member_of_an_enumeration_gives_its_own_attribute(namespace: str, context: ir.Context) -> None:
    module = importlib.import_module(f"isopass.dialects.{namespace}")
    for spelling in ENUMS[namespace].values():
        members = getattr(module, spelling.class_name).__members__.values()
        build = ir.AttrBuilder.get(spelling.builder_kind)
        assert all(isinstance(member, enum.Enum) for member in members)
        assert len({build(member, context) for member in members}) == len(set(members)) > 1


def test_index_and_bufferization_ops_are_built() -> None:
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):

        @func.func(T.memref(4, T.f32()), T.index())
        def f(buffer, n):
            contents = bufferization.to_tensor(T.tensor(4, T.f32()), buffer, restrict=True)
            bufferization.materialize_in_destination(None, contents, buffer, writable=True)
            return index.cmp(index.IndexCmpPredicate.ULT, index.ceildivs(n, index.constant(3)), n)

    assert [line.strip() for line in str(module).splitlines()[2:7]] == [
        "%0 = bufferization.to_tensor %arg0 restrict : memref<4xf32> to tensor<4xf32>",
        "bufferization.materialize_in_destination %0 in writable %arg0 : (tensor<4xf32>, memref<4xf32>) -> ()",
        "%idx3 = index.constant 3",
        "%1 = index.ceildivs %arg1, %idx3",
        "%2 = index.cmp ult(%1, %arg1)",
    ]


def test_a_named_op_that_can_have_no_payload_is_not_left_behind() -> None:
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):
        numbers = tensor.empty([2, 2], T.i32())
        with pytest.raises(ValueError, match=r"'linalg\.matmul' has the wrong number of operands"):
            linalg.matmul(numbers, outs=[numbers])
        with pytest.raises(ValueError, match=r"'linalg\.exp'"):
            linalg.exp(numbers, outs=[numbers])
        with pytest.raises(ValueError, match="has a payload already"):
            linalg.fill_builtin_region(linalg.add(numbers, numbers, outs=[numbers]).owner)
    assert [op.name for op in module.body.operations] == ["tensor.empty", "linalg.add"]
    assert module.operation.verify()


def test_an_elementwise_op_gets_its_maps_and_the_payload_of_its_kind() -> None:
    with ir.InsertionPoint(ir.Module.create().body):
        numbers = tensor.empty([2], T.i32())
        op = linalg.elementwise(numbers, numbers, outs=[numbers], kind=linalg.ElementwiseKind.max_unsigned).owner
        assert [inner.name for inner in op.regions[0].blocks[0]] == ["arith.maxui", "linalg.yield"]
        assert [each.value for each in op.indexing_maps] == [ir.AffineMap.get_identity(1)] * 3


def test_a_part_of_a_scalable_vector_stays_scalable() -> None:
    with ir.InsertionPoint(ir.Module.create().body):
        whole = vector.broadcast(ir.Type.parse("vector<2x[4]xf32>"), arith.constant(T.f32(), 1.0))
        assert [str(vector.extract(whole, [], at).type) for at in ([1], [1, 3])] == ["vector<[4]xf32>", "f32"]


def test_flags_of_llvm_may_be_left_out() -> None:
    with ir.InsertionPoint(ir.Module.create().body):
        one = llvm.mlir_constant(ir.IntegerAttr.get(T.i32(), 1))
        both = llvm.IntegerOverflowFlags.nsw | llvm.IntegerOverflowFlags.nuw
        assert "overflow" not in str(llvm.add(one, one).owner)
        assert "overflow<nsw, nuw>" in str(llvm.add(one, one, both).owner)


def test_built_loops_and_linalg_ops_are_lowered_to_llvm_ir() -> None:
    module, matrix = ir.Module.create(), T.memref(4, 4, T.f32())
    with ir.InsertionPoint(module.body):

        @func.func(matrix, matrix)
        def powers(a, result):
            for _ in affine.for_(0, 3):
                linalg.matmul(a, a, outs=[result])
                affine.yield_([])

    passes = "convert-linalg-to-loops,lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
    PassManager.parse(f"builtin.module({passes})").run(module.operation)
    text = module.operation.to_llvm_ir()
    assert "define void @powers(" in text
    assert (text.count("fmul float"), text.count("icmp slt")) == (1, 4)
