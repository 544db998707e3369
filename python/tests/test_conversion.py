"""Conversions whose target, types and patterns are written in Python."""

from typing import Any

import pytest

from isopass import ir, rewrite
from isopass.dialects import arith, func, scf

LOOP = """
func.func @sum(%x: i16 {t.tag}, %n: index, %step: index) -> i16 {
  %total = scf.for %i = %step to %n step %step iter_args(%so_far = %x) -> i16 {
    %next = arith.addi %so_far, %x : i16
    scf.yield %next : i16
  }
  return %total : i16
}
"""


def widening() -> rewrite.TypeConverter:
    types = rewrite.TypeConverter()
    types.add_conversion(lambda type: ir.Type.parse("i32") if str(type) == "i16" else None)
    return types


def convert_add(op: Any, adaptor: Any, _: Any, rewriter: rewrite.ConversionPatternRewriter) -> None:
    with rewriter.ip:
        rewriter.replace_op(op, arith.AddIOp(adaptor.lhs, adaptor.rhs))


def only_adds(types: rewrite.TypeConverter) -> tuple[rewrite.ConversionTarget, rewrite.RewritePatternSet]:
    target, patterns = rewrite.ConversionTarget(), rewrite.RewritePatternSet()
    target.add_dynamically_legal_op(arith.AddIOp, types.is_legal)
    patterns.add_conversion(arith.AddIOp, convert_add, types)
    return target, patterns


def test_types_change_through_functions_and_loops_with_no_cast_left() -> None:
    module, types = ir.Module.parse(LOOP), widening()
    target, patterns = only_adds(types)
    for dialect in ("func", "scf"):
        target.add_dynamically_legal_dialect(dialect, types.is_legal)
    patterns.add_type_conversion([func.FuncOp, func.ReturnOp, scf.ForOp, scf.YieldOp], types)
    rewrite.apply_full_conversion(module, target, patterns.freeze())
    assert str(module) == str(ir.Module.parse(LOOP.replace("i16", "i32")))


def test_casts_join_what_stays_unless_they_are_materialized() -> None:
    module, types = ir.Module.parse(LOOP), widening()
    target, patterns = only_adds(types)
    rewrite.apply_partial_conversion(module, target, patterns.freeze())
    assert module.operation.verify() and str(module).count("unrealized_conversion_cast") == 3

    def resize(wanted: list[Any], inputs: list[Any]) -> list[Any]:
        return [(arith.extsi if wanted[0].width == 32 else arith.trunci)(wanted[0], inputs[0])]

    module = ir.Module.parse(LOOP)
    types.add_materialization(resize)
    rewrite.apply_partial_conversion(module, target, patterns.freeze())
    assert module.operation.verify()
    assert [str(module).count(word) for word in ("cast", "arith.extsi", "arith.trunci")] == [0, 2, 1]


def test_one_value_becomes_two(context: ir.Context) -> None:
    context.allow_unregistered_dialects = True
    module = ir.Module.parse("""
        func.func @f(%pair: tuple<i8, f32>) -> tuple<f32, i8> {
          %swapped = "t.swap"(%pair) : (tuple<i8, f32>) -> tuple<f32, i8>
          return %swapped : tuple<f32, i8>
        }""")
    types, target, patterns = rewrite.TypeConverter(), rewrite.ConversionTarget(), rewrite.RewritePatternSet()
    types.add_conversion(lambda type: [type.get_type(0), type.get_type(1)] if isinstance(type, ir.TupleType) else None)
    target.add_illegal_dialect("t")
    patterns.add_type_conversion(["func.func", "func.return"], types)
    patterns.add_conversion("t.swap", lambda op, new, _, rewriter: rewriter.replace_op(op, new.operands[::-1]), types)
    rewrite.apply_partial_conversion(module, target, patterns.freeze())
    expected = "func.func @f(%a: i8, %b: f32) -> (f32, i8) { return %b, %a : f32, i8 }"
    assert str(module) == str(ir.Module.parse(expected))


def test_a_pattern_replaces_a_function_and_the_ops_in_it_follow(context: ir.Context) -> None:
    context.allow_unregistered_dialects = True
    module = ir.Module.parse('"t.proc"() ({ "t.end"() : () -> () }) {sym_name = "f"} : () -> ()')

    def convert_procedure(op: Any, rewriter: rewrite.PatternRewriter) -> None:
        function = func.FuncOp(op.attributes["sym_name"].value, ([], []), ip=rewriter.ip)
        op.regions[0].blocks[0].append_to(function.body)
        rewriter.erase_op(op)

    target, patterns = rewrite.ConversionTarget(), rewrite.RewritePatternSet()
    target.add_legal_dialect("func")
    patterns.add("t.proc", convert_procedure)
    patterns.add("t.end", lambda op, rewriter: rewriter.replace_op(op, func.ReturnOp([], ip=rewriter.ip)))
    rewrite.apply_full_conversion(module, target, patterns.freeze())
    assert str(module) == str(ir.Module.parse("func.func @f() { return }"))


def test_an_op_that_stays_illegal_is_reported_with_the_patterns_that_missed() -> None:
    def gives_up(*_: Any) -> bool:
        return True

    target, patterns = rewrite.ConversionTarget(), rewrite.RewritePatternSet()
    target.add_illegal_op(arith.AddIOp)
    patterns.add_conversion(arith.AddIOp, gives_up, widening())
    module = ir.Module.parse(LOOP)
    before = str(module)
    with pytest.raises(ir.MLIRError, match=r"failed to legalize operation 'arith\.addi'.*gives_up"):
        rewrite.apply_partial_conversion(module, target, patterns.freeze())
    assert str(module) == before


@pytest.mark.parametrize("place", ["pattern", "types", "target"])
def test_an_exception_reaches_the_caller(place: str) -> None:
    def fail(*_: Any) -> None:
        raise KeyError(place)

    types, target, patterns = widening(), rewrite.ConversionTarget(), rewrite.RewritePatternSet()
    patterns.add_conversion(arith.AddIOp, fail if place == "pattern" else convert_add, types)
    target.add_dynamically_legal_op(arith.AddIOp, fail if place == "target" else lambda _: False)
    if place == "types":
        types.add_conversion(fail)
    with pytest.raises(KeyError, match=place):
        rewrite.apply_partial_conversion(ir.Module.parse(LOOP), target, patterns.freeze())


def test_patterns_that_do_not_fit_the_driver_are_refused() -> None:
    module = ir.Module.parse(LOOP)
    target, patterns = only_adds(widening())
    with pytest.raises(ValueError, match="need apply_partial_conversion"):
        rewrite.apply_patterns_and_fold_greedily(module, patterns.freeze())
    patterns.add_type_conversion([func.ReturnOp], widening())
    with pytest.raises(ValueError, match="share one TypeConverter"):
        rewrite.apply_partial_conversion(module, target, patterns.freeze())
