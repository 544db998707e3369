//! `llvm.getelementptr`.

use isopass_ir::def::{AttrConstraint, Native, OpDirective, Traits, Verdict};
use isopass_ir::{Attr, Fold, Mixed, OpBuilder, Rewriter, Type, TypeKind, Value, ops};
use smallvec::SmallVec;

use super::integer_of;
use crate::llvm::constraints::{INTEGERS, POINTERS};
use crate::llvm::slots;
use crate::llvm::{ArrayType, StructType, member_type, no_wrap};

/// The entry of `rawConstantIndices` that stands for the next operand.
const DYNAMIC_INDEX: i32 = i32::MIN;
/// A constant is kept in `rawConstantIndices` if it lies in this range, as mlir-opt has only 29 bits for it.
const SMALL_INDICES: std::ops::Range<i64> = -(1 << 28)..1 << 28;

ops! {
    /// Computes the address of an element, or of a member inside one.
    pub op GetElementPtr = "llvm.getelementptr" {
        operand base: POINTERS;
        variadic_operand dynamicIndices: INTEGERS;
        prop rawConstantIndices: AttrConstraint::I32_ARRAY;
        prop elem_type as Type: AttrConstraint::TYPE;
        prop noWrapFlags as u64: AttrConstraint::keyword(no_wrap::cases().bare(), Type::I32) = "0 : i32";
        result res: POINTERS;
        .extension(slots::ELEMENT_POINTER)
        .native("noWrapFlags", Native::Enum(Type::I32))
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format(
            "($noWrapFlags^)? $base `[` custom<Indices>($dynamicIndices, $rawConstantIndices) `]` attr-dict \
             `:` functional-type(operands, results) `,` $elem_type"
        )
        .verify(verify)
        .fold(fold)
    }
}

impl<'b> GetElementPtr<'b> {
    /// Starts to build one that gives a pointer of the type of `base`. Each constant must fit `i32`.
    pub fn with_indices<'r, 'a>(
        rewriter: &'r mut Rewriter<'a>,
        base: Value,
        element: Type,
        indices: &[Mixed],
    ) -> OpBuilder<'r, 'a> {
        let (numbers, values) = split(indices);
        let (numbers, ty) = (rewriter.ctx().i32_array_attr(&numbers), rewriter.ty(base));
        Self::build(rewriter, base, &values, numbers, element).result(ty)
    }

    /// All its indices. The first one steps over whole elements.
    #[inline]
    pub fn indices(self) -> impl Iterator<Item = Mixed> + use<'b> {
        let mut values = self.dynamic_indices();
        self.numbers().filter_map(move |number| match number {
            DYNAMIC_INDEX => values.next().map(Mixed::from),
            _ => Some(i64::from(number).into()),
        })
    }

    #[inline]
    fn numbers(self) -> impl Iterator<Item = i32> + use<'b> {
        self.ctx().as_i32_array(self.raw_constant_indices()).into_iter().flatten()
    }
}

fn split(indices: &[Mixed]) -> (SmallVec<[i32; 4]>, SmallVec<[Value; 4]>) {
    let number = |index: &Mixed| match index.value() {
        Some(_) => DYNAMIC_INDEX,
        None => index.number().try_into().expect("a constant index fits 32 bits"),
    };
    (indices.iter().map(number).collect(), indices.iter().filter_map(|index| index.value()).collect())
}

/// `%i, 0, %j`
pub(super) fn directive() -> OpDirective {
    OpDirective::new(
        "Indices",
        |p, _, [values, constants]| {
            let mut numbers = SmallVec::<[i32; 4]>::new();
            p.list(|p| {
                if p.at_operand() {
                    numbers.push(DYNAMIC_INDEX);
                    return p.operand().map(|operand| values.operands.push(operand));
                }
                let start = p.pos();
                let number = i32::try_from(p.integer()?).ok().filter(|&number| number != DYNAMIC_INDEX);
                numbers.push(number.ok_or_else(|| p.error_at(start, "a constant index must fit 32 bits"))?);
                Ok(())
            })?;
            constants.attr = Some(p.ctx().i32_array_attr(&numbers));
            Ok(())
        },
        |p, op, [_, _]| {
            p.separated(GetElementPtr::new(op.body, op.op).indices(), |p, index| match index.value() {
                Some(value) => p.value(value),
                None => p.integer(index.number()),
            });
        },
    )
}

fn verify(address: GetElementPtr<'_>) -> Verdict {
    let ctx = address.ctx();
    let dynamic = address.numbers().filter(|&number| number == DYNAMIC_INDEX).count();
    address
        .require(dynamic == address.dynamic_indices().len(), "needs one operand for each dynamic index")?;
    let has_bare_bit = address.no_wrap_flags() == no_wrap::IN_BOUNDS_BIT;
    address.require(!has_bare_bit, "must say 'inbounds', not 'inbounds_flag'")?;
    let mut ty = address.elem_type();
    for (place, number) in address.numbers().enumerate().skip(1) {
        let member = match ctx.type_kind(ty) {
            TypeKind::Vector { element, .. } => Ok(*element),
            _ if StructType::is(ctx, ty) => {
                member_type(ctx, ty, number.into()).ok_or("must be the constant number of a field")
            }
            _ => ArrayType::of(ctx, ty).map(ArrayType::element).ok_or("goes into a type that has no members"),
        };
        ty = member.map_err(|problem| address.error(format_args!("has an index #{place} that {problem}")))?;
    }
    Ok(())
}

fn fold(address: GetElementPtr<'_>, constants: &[Option<Attr>]) -> Fold {
    let ctx = address.ctx();
    let known = &constants[1..];
    if address.numbers().eq([0]) && address.type_of(address.base()) == address.type_of(address.res()) {
        return address.base().into();
    }
    if known.iter().all(Option::is_none) {
        return Fold::Unchanged;
    }
    let mut known = known.iter();
    let with_constant = |index: Mixed| {
        let number =
            index.value().and_then(|value| integer_of(ctx, (*known.next()?)?, address.type_of(value)));
        number.and_then(|it| it.to_i64()).filter(|it| SMALL_INDICES.contains(it)).map_or(index, Mixed::from)
    };
    let indices: SmallVec<[Mixed; 4]> = address.indices().map(with_constant).collect();
    let (numbers, mut operands) = split(&indices);
    if operands.len() == address.dynamic_indices().len() {
        return Fold::Unchanged;
    }
    if numbers[..] == [0] && address.type_of(address.base()) == address.type_of(address.res()) {
        return address.base().into();
    }
    operands.insert(0, address.base());
    let numbers = ctx.i32_array_attr(&numbers);
    Fold::update(move |body, op| {
        body.set_operands(op, &operands);
        body.set(op, GetElementPtr::RAW_CONSTANT_INDICES, numbers);
    })
}
