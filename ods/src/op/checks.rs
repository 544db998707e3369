//! What is verified beyond the constraints and the type rules.

use std::sync::Arc;

use isopass_ir::def::{Arity, OpDef};
use isopass_ir::{Body, Context, DYNAMIC, Op, Type};

use super::Parts;
use crate::Loader;
use crate::cpp::{Expr, Scope, Value};
use crate::records::Record;
use crate::types::description;

type Test = Box<dyn Fn(&Body, Op) -> bool + Send + Sync>;
type Relation = fn(&Context, Type, Type) -> bool;

/// The trait, whether it covers the results, what each two types must share, and its name in a message.
const PAIRWISE: &[(&str, bool, Relation, &str)] = &[
    ("SameOperandsElementType", false, same_element, "element type"),
    ("SameOperandsAndResultElementType", true, same_element, "element type"),
    ("SameOperandsShape", false, compatible_shape, "shape"),
    ("SameOperandsAndResultShape", true, compatible_shape, "shape"),
    ("SameOperandsAndResultRank", true, compatible_rank, "rank"),
    (
        "SameOperandsAndResultType",
        true,
        |ctx, a, b| same_element(ctx, a, b) && compatible_shape(ctx, a, b),
        "type",
    ),
];

impl Loader<'_> {
    pub(super) fn add_checks(&self, def: OpDef, parts: &Parts<'_>, rules: &[Record<'_>]) -> OpDef {
        let mut checks: Vec<(Test, String)> = Vec::new();
        for &(name, with_results, relation, what) in PAIRWISE {
            if parts.traits.has(name) && !(what == "type" && parts.infers_types()) {
                let whose = if with_results { "operands and results" } else { "operands" };
                checks.push((pairwise(with_results, relation), format!("needs one {what} for all {whose}")));
            }
        }
        for &rule in rules {
            let condition = self.condition(rule);
            if !matches!(*condition, Expr::Unknown) {
                checks.push((satisfies(condition), format!("breaks the rule: {}", description(rule))));
            }
        }
        checks.extend(
            parts.format.split("custom<DynamicIndexList>($").skip(1).filter_map(|it| index_list(parts, it)),
        );
        if checks.is_empty() {
            return def;
        }
        def.verify(move |body, op| match checks.iter().find(|(test, _)| !test(body, op)) {
            Some((_, message)) => Err(body.op_error(op, message)),
            None => Ok(()),
        })
    }
}

/// Compares each type with the first.
fn pairwise(with_results: bool, relation: Relation) -> Test {
    Box::new(move |body, op| {
        let mut types = body.operand_types(op).chain(body.result_types(op).filter(|_| with_results));
        types.next().is_none_or(|first| types.all(|ty| ty == first || relation(body.ctx(), first, ty)))
    })
}

/// A dialect's type may be shaped, with elements and sizes that only C++ knows.
fn is_opaque(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), isopass_ir::TypeKind::Structured(_) | isopass_ir::TypeKind::Opaque(_))
}

fn same_element(ctx: &Context, a: Type, b: Type) -> bool {
    is_opaque(ctx, a)
        || is_opaque(ctx, b)
        || ctx.element_type(a).unwrap_or(a) == ctx.element_type(b).unwrap_or(b)
}

fn compatible_rank(ctx: &Context, a: Type, b: Type) -> bool {
    ctx.shape(a).zip(ctx.shape(b)).is_none_or(|(a, b)| a.len() == b.len())
}

fn compatible_shape(ctx: &Context, a: Type, b: Type) -> bool {
    let sizes = |ty| ctx.shape(ty).unwrap_or_default();
    let both_or_neither = ctx.element_type(a).is_some() == ctx.element_type(b).is_some();
    (both_or_neither || is_opaque(ctx, a) || is_opaque(ctx, b))
        && compatible_rank(ctx, a, b)
        && sizes(a).iter().zip(sizes(b)).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

fn satisfies(condition: Arc<Expr>) -> Test {
    Box::new(move |body, op| condition.may_hold(&Scope::with_names(body.ctx(), &|name| part(body, op, name))))
}

/// What `$name` stands for in a condition on an op.
fn part(body: &Body, op: Op, name: &str) -> Option<Value> {
    let (info, name) = (body.info(op), name.strip_prefix('$')?);
    let typed = |value| Value::Operand(body.ty(value));
    let of_group = |arity, mut values: Vec<Value>| match arity {
        Arity::Variadic => Some(Value::List(values)),
        _ => values.pop(),
    };
    if let Some(group) = info.operands().iter().position(|slot| slot.name == name) {
        of_group(info.operands()[group].arity, body.operand_group(op, group).map(typed).collect())
    } else if let Some(group) = info.results().iter().position(|slot| slot.name == name) {
        of_group(info.results()[group].arity, body.result_group(op, group).map(typed).collect())
    } else if name == "_op" {
        Some(Value::Op {
            operands: body.operand_types(op).collect(),
            results: body.result_types(op).collect(),
        })
    } else {
        body.prop(op, info.prop_slot(name.as_bytes())?).map(Value::Attr)
    }
}

/// Without this check, custom syntax could drop operands. `arguments` starts like `values,$numbers`.
fn index_list(parts: &Parts<'_>, arguments: &str) -> Option<(Test, String)> {
    let (values, rest) = arguments.split_once(",$")?;
    let numbers = rest.split([',', ')']).next()?;
    let group = parts.operands.iter().position(|part| part.name == values)?;
    let slot = parts.props.iter().position(|part| part.name == numbers)?;
    let test = move |body: &Body, op| {
        let numbers = body.prop(op, slot).and_then(|numbers| body.ctx().as_i64_array(numbers));
        numbers.into_iter().flatten().filter(|&number| number == DYNAMIC).count()
            == body.operand_range(op, group).len()
    };
    Some((Box::new(test), format!("needs one operand in '{values}' for each dynamic entry of '{numbers}'")))
}
