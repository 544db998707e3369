//! Moves an op to a function of its own.

use hashbrown::HashSet;
use isopass_dialects::scf::{self, ExecuteRegion};
use isopass_dialects::{arith, func};
use isopass_ir::{Body, Ident, InsertPoint, Mapping, Op, Rewriter, Type, TypeList, Value, WalkOrder};

pub(crate) struct Outlined {
    /// It is in no module yet.
    pub(crate) function: Body,
    pub(crate) call: Op,
    /// The handles in the function of all that moved there.
    pub(crate) mapping: Mapping,
}

/// Leaves in the op's place an `scf.execute_region` that calls the function with the values that the op captured.
pub(crate) fn outline(body: &mut Body, op: Op, name: Ident) -> Outlined {
    let (results, loc): (TypeList, _) = (body.result_types(op).collect(), body.loc(op));
    let wrapper = ExecuteRegion::build_with_block(&mut Rewriter::before(body, op), &results);
    body.results(op).zip(body.results(wrapper)).for_each(|(old, new)| body.replace_uses(old, new));

    let (captured, inside) =
        (captured_values(body, op), InsertPoint::End(ExecuteRegion::new(body, wrapper).entry_block()));
    let inputs: TypeList = captured.iter().map(|&value| body.ty(value)).collect();
    let mut rewriter = Rewriter::new(body, inside, loc);
    let call = func::call(&mut rewriter, name, &captured, &results);
    let returned = rewriter.results(call);
    rewriter.build(scf::YIELD).operands(returned).finish();

    let ((mut function, entry), mut mapping) =
        (func::define(body.ctx(), name, &inputs, &results, loc), Mapping::new());
    for (&value, argument) in captured.iter().zip(function.args(entry).to_vec()) {
        function.set_value_loc(argument, body.value_loc(value));
        mapping.map_value(value, argument);
        // A copy keeps the bounds of a loop known.
        if let Some(constant) =
            body.defined_by(value, arith::CONSTANT).filter(|_| body.ty(value) == Type::INDEX)
        {
            let copy = function.import_op(body, constant, &mut mapping).expect("a constant uses nothing");
            function.insert(copy, InsertPoint::Start(entry)).expect("the copy is detached");
        }
    }
    let moved = function.transfer_op(body, op, &mut mapping).expect("all that it captures is mapped");
    let mut rewriter = Rewriter::new(&mut function, InsertPoint::End(entry), loc);
    rewriter.place(moved);
    let returned = rewriter.results(moved).to_vec();
    func::ret(&mut rewriter, &returned);
    Outlined { function, call, mapping }
}

/// The outer values that an op and those under it use, inner ops first.
fn captured_values(body: &Body, op: Op) -> Vec<Value> {
    let mut seen = HashSet::new();
    let used = body.walk(op, WalkOrder::Post).flat_map(|inner| body.operands(inner));
    used.filter(|&value| seen.insert(value) && !body.is_defined_within(value, op)).collect()
}
