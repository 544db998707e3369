//! Ops that take apart and put together vectors, structs and arrays.

use isopass_ir::def::{AttrConstraint, OpDef, OpDirective, Traits, Verdict};
use isopass_ir::{Attr, AttrKind, Context, Fold, FromProp, OpRef, Shape, Type, Value, ops};

use crate::llvm::constraints::{AGGREGATE, FIRST_CLASS, INTEGER, LLVM_TYPE, VECTOR};
use crate::llvm::{PoisonAttr, UndefAttr, VectorShape, ZeroAttr, member_type};

/// How far an extraction looks back through insertions. Without a bound, filling an array and reading it back
/// would take quadratic time.
const MOST_INSERTIONS_PASSED: usize = 256;

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        ExtractElement::definition(),
        InsertElement::definition(),
        ShuffleVector::definition(),
        ExtractValue::definition(),
        InsertValue::definition(),
    ]
}

ops! {
    /// One element of a vector.
    pub op ExtractElement = "llvm.extractelement" {
        operand vector: VECTOR;
        operand position: INTEGER;
        result res: LLVM_TYPE;
        .derived_type("res", "vector", element_of)
        .pure()
        .format("$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
    }

    /// A vector with one element replaced.
    pub op InsertElement = "llvm.insertelement" {
        operand vector: VECTOR;
        operand value: FIRST_CLASS;
        operand position: INTEGER;
        result res: VECTOR;
        .same_types(["vector", "res"])
        .derived_type("value", "vector", element_of)
        .pure()
        .format("$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")
    }

    /// A vector of elements that are picked from two others.
    pub op ShuffleVector = "llvm.shufflevector" {
        operand v1: VECTOR;
        operand v2: VECTOR;
        prop mask as Shape: AttrConstraint::I32_ARRAY;
        result res: VECTOR;
        .same_types(["v1", "v2"])
        .pure()
        .format("$v1 `,` $v2 $mask attr-dict `:` type($v1) custom<Shuffled>(ref(type($v1)), ref($mask), type($res))")
        .verify(|shuffle| {
            let is_sound = !shuffle.source().is_scalable || shuffle.mask().iter().all(|&index| index == 0);
            shuffle.require(is_sound, "can only repeat the first element of a scalable vector")
        })
        .fold(|shuffle, _| {
            let keeps_type = shuffle.type_of(shuffle.v1()) == shuffle.type_of(shuffle.res());
            let is_single = shuffle.source().len == 1 && !shuffle.source().is_scalable;
            (keeps_type && is_single && shuffle.mask()[..] == [0]).then(|| shuffle.v1()).into()
        })
    }

    /// A member of a struct or an array.
    pub op ExtractValue = "llvm.extractvalue" {
        operand container: AGGREGATE;
        prop position as Shape: AttrConstraint::I64_ARRAY;
        result res: LLVM_TYPE;
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$container `` $position attr-dict `:` type($container) \
             custom<Member>(ref(type($container)), ref($position), type($res))"
        )
        .verify(|extract| verify_member(*extract, extract.container(), &extract.position(), extract.res()))
        .fold(|extract, constants| fold_extraction(extract, constants[0]))
    }

    /// A struct or an array with one member replaced.
    pub op InsertValue = "llvm.insertvalue" {
        operand container: AGGREGATE;
        operand value: FIRST_CLASS;
        prop position as Shape: AttrConstraint::I64_ARRAY;
        result res: AGGREGATE;
        .same_types(["container", "res"])
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$value `,` $container `` $position attr-dict `:` type($container) \
             custom<Member>(ref(type($container)), ref($position), type($value))"
        )
        .verify(|insert| verify_member(*insert, insert.container(), &insert.position(), insert.value()))
    }
}

impl ShuffleVector<'_> {
    fn source(self) -> VectorShape {
        VectorShape::of(self.ctx(), self.type_of(self.v1())).expect("the operand fits its constraint")
    }
}

/// The type of the member that a path of indices leads to.
pub fn type_at(ctx: &Context, aggregate: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(aggregate, |ty, &index| member_type(ctx, ty, index))
}

fn element_of(ctx: &Context, vector: Type) -> Option<Type> {
    VectorShape::of(ctx, vector).map(|vector| vector.element)
}

/// Each works out a type that is not written.
pub(super) fn directives() -> [OpDirective; 2] {
    type Rule = fn(&Context, Type, &[i64]) -> Option<Type>;
    let inferring = |name: &'static str, problem: &'static str, rule: Rule| {
        OpDirective::new(
            name,
            move |p, spec, [source, indices, inferred]| {
                let indices =
                    indices.attr.and_then(|attr| Shape::from_prop(p.ctx(), attr)).unwrap_or_default();
                let ty = source.types.first().and_then(|&source| rule(p.ctx(), source, &indices));
                inferred.types.push(ty.ok_or_else(|| isopass_ir::Diagnostic::error(spec.loc, problem))?);
                Ok(())
            },
            |_, _, [_, _, _]| {},
        )
    };
    [
        inferring("Member", "the type has no member at this position", type_at),
        inferring(
            "Shuffled",
            "a shuffle needs vectors, and a mask that is not empty",
            |ctx, source, mask| {
                let source = VectorShape::of(ctx, source).filter(|_| !mask.is_empty())?;
                Some(VectorShape { len: mask.len() as i64, ..source }.to_type(ctx))
            },
        ),
    ]
}

fn verify_member(op: OpRef<'_>, container: Value, position: &[i64], member: Value) -> Verdict {
    match type_at(op.ctx(), op.type_of(container), position) {
        Some(ty) if ty == op.type_of(member) => Ok(()),
        Some(ty) => Err(op.error(format_args!("names a member of type '{}'", op.ctx().type_to_string(ty)))),
        None => Err(op.error("names a position at which its container has no member")),
    }
}

fn fold_extraction(extract: ExtractValue<'_>, constant: Option<Attr>) -> Fold {
    let (ctx, position) = (extract.ctx(), extract.position());
    if let Some(outer) = ExtractValue::defining(extract.body, extract.container())
        && !outer.position().is_empty()
        && outer.op != extract.op
    {
        let (container, path) = (outer.container(), [outer.position(), position].concat());
        return Fold::update(move |body, op| {
            body.set_operand(op, ExtractValue::CONTAINER, container);
            body.set(op, ExtractValue::POSITION, &path[..]);
        });
    }
    match constant {
        Some(whole) => position.iter().try_fold(whole, |it, &index| constant_member(ctx, it, index)).into(),
        None => look_through_insertions(extract, &position),
    }
}

fn constant_member(ctx: &Context, whole: Attr, index: i64) -> Option<Attr> {
    let index = usize::try_from(index).ok()?;
    match ctx.attr_kind(whole) {
        AttrKind::Array(members) => members.get(index).copied(),
        AttrKind::Dense(dense) if ctx.shape(dense.ty())?.len() == 1 => dense.element(ctx, index),
        _ => (ZeroAttr::is(ctx, whole) || UndefAttr::is(ctx, whole) || PoisonAttr::is(ctx, whole))
            .then_some(whole),
    }
}

/// Finds the value that was inserted at the position, or else skips the insertions that leave it alone.
fn look_through_insertions(extract: ExtractValue<'_>, position: &[i64]) -> Fold {
    let (mut container, mut rest) = (extract.container(), position);
    let mut earliest = container;
    for _ in 0..MOST_INSERTIONS_PASSED {
        let insert = InsertValue::defining(extract.body, container);
        match insert.map(|insert| (insert, insert.position())) {
            Some((insert, inserted)) if *rest == *inserted => return insert.value().into(),
            Some((insert, inserted)) if rest.starts_with(&inserted) => {
                (container, rest) = (insert.value(), &rest[inserted.len()..]);
            }
            Some((insert, inserted)) if !inserted.starts_with(rest) => {
                container = insert.container();
                if rest.len() == position.len() {
                    earliest = container;
                }
            }
            _ if earliest == extract.container() => break,
            _ => {
                return Fold::update(move |body, op| body.set_operand(op, ExtractValue::CONTAINER, earliest));
            }
        }
    }
    Fold::Unchanged
}
