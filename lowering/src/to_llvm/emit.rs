//! Short ways to build the `llvm` ops that lowerings need most.

use std::cmp::Ordering;

use isopass_dialects::llvm::{self, ICmpPredicate};
use isopass_ir::def::{OpKey, RegionShape, Traits};
use isopass_ir::num::{Float, Int};
use isopass_ir::{Block, Body, InsertPoint, MatchResult, Mixed, Op, Rewriter, Type, Value, ensure};

/// A size, stride or offset. `index` is the integer type that those have become.
pub fn index_constant(rewriter: &mut Rewriter<'_>, index: Type, number: i64) -> Value {
    let attr = rewriter.ctx().i64_attr(Type::INDEX, number);
    llvm::Constant::build(rewriter, attr).result(index).value()
}

/// An integer, or a vector of equal ones.
///
/// # Panics
/// If the type is neither.
pub fn integer(rewriter: &mut Rewriter<'_>, ty: Type, number: i64) -> Value {
    let ctx = rewriter.ctx();
    let scalar = ctx.scalar_type(ty);
    let number = Int::from_i64(ctx.int_width(scalar).expect("an integer type"), number);
    let attr = if scalar == ty { ctx.int_attr(ty, number) } else { ctx.dense_ints_attr(ty, &[number]) };
    llvm::Constant::build(rewriter, attr).result(ty).value()
}

/// A float, or a vector of equal ones.
///
/// # Panics
/// If the type is neither.
pub fn float(rewriter: &mut Rewriter<'_>, ty: Type, number: f64) -> Value {
    let ctx = rewriter.ctx();
    let scalar = ctx.scalar_type(ty);
    let number = Float::from_f64(ctx.float_format(scalar).expect("a float type"), number);
    let attr = if scalar == ty { ctx.float_attr(number) } else { ctx.dense_floats_attr(ty, &[number]) };
    llvm::Constant::build(rewriter, attr).result(ty).value()
}

/// An op of two operands whose result has their type.
pub fn binary(rewriter: &mut Rewriter<'_>, key: OpKey, lhs: Value, rhs: Value) -> Value {
    let ty = rewriter.ty(lhs);
    rewriter.build(key).operand(lhs).operand(rhs).result(ty).value()
}

/// A cast to this type, unless the value has it already.
pub fn cast(rewriter: &mut Rewriter<'_>, key: OpKey, value: Value, ty: Type) -> Value {
    if rewriter.ty(value) == ty { value } else { rewriter.build(key).operand(value).result(ty).value() }
}

/// Integers at another width: truncated, or extended by `extension`, which is `sext` or `zext`.
pub fn resize(rewriter: &mut Rewriter<'_>, extension: OpKey, value: Value, ty: Type) -> Value {
    let width = |ty| rewriter.ctx().int_width(rewriter.ctx().scalar_type(ty));
    match width(rewriter.ty(value)).cmp(&width(ty)) {
        Ordering::Less => cast(rewriter, extension, value, ty),
        Ordering::Equal => value,
        Ordering::Greater => cast(rewriter, llvm::Trunc::KEY, value, ty),
    }
}

/// A comparison of integers.
pub fn compare(rewriter: &mut Rewriter<'_>, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value {
    let ty = rewriter.ctx().with_element_type(rewriter.ty(lhs), Type::I1);
    llvm::ICmp::build(rewriter, predicate, lhs, rhs).result(ty).value()
}

/// One of two values.
pub fn select(rewriter: &mut Rewriter<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    let ty = rewriter.ty(if_true);
    llvm::Select::build(rewriter, condition, if_true, if_false).result(ty).value()
}

/// A poison value.
pub fn poison(rewriter: &mut Rewriter<'_>, ty: Type) -> Value {
    llvm::Poison::build(rewriter).result(ty).value()
}

/// A member of a struct or an array.
///
/// # Panics
/// If it has none at that position.
pub fn extract(rewriter: &mut Rewriter<'_>, aggregate: Value, position: &[i64]) -> Value {
    let ty = llvm::type_at(rewriter.ctx(), rewriter.ty(aggregate), position).expect("a member's position");
    let position = rewriter.ctx().i64_array_attr(position);
    let extract = rewriter.build(llvm::ExtractValue::KEY).operand(aggregate);
    extract.prop(llvm::ExtractValue::POSITION, position).result(ty).value()
}

/// A struct or an array with one member changed.
pub fn insert(rewriter: &mut Rewriter<'_>, aggregate: Value, member: Value, position: &[i64]) -> Value {
    let (ty, position) = (rewriter.ty(aggregate), rewriter.ctx().i64_array_attr(position));
    let insert = rewriter.build(llvm::InsertValue::KEY).operand(aggregate).operand(member);
    insert.prop(llvm::InsertValue::POSITION, position).result(ty).value()
}

/// A struct of these fields.
pub fn pack(rewriter: &mut Rewriter<'_>, ty: Type, fields: &[Value]) -> Value {
    let empty = poison(rewriter, ty);
    fields.iter().zip(0..).fold(empty, |packed, (&field, number)| insert(rewriter, packed, field, &[number]))
}

/// The address that lies a number of elements further.
pub fn advance(rewriter: &mut Rewriter<'_>, base: Value, element: Type, count: impl Into<Mixed>) -> Value {
    llvm::GetElementPtr::with_indices(rewriter, base, element, &[count.into()]).value()
}

/// The bytes that a number of elements take on the target, as an integer of type `index`.
pub fn size_in_bytes(
    rewriter: &mut Rewriter<'_>,
    index: Type,
    element: Type,
    count: impl Into<Mixed>,
) -> Value {
    let null = null_pointer(rewriter);
    let end = advance(rewriter, null, element, count);
    cast(rewriter, llvm::PtrToInt::KEY, end, index)
}

/// The null pointer of address space 0.
pub fn null_pointer(rewriter: &mut Rewriter<'_>) -> Value {
    let pointer = llvm::pointer_type(rewriter.ctx());
    llvm::Zero::build(rewriter).result(pointer).value()
}

/// A plain load.
pub fn load(rewriter: &mut Rewriter<'_>, address: Value, ty: Type) -> Value {
    llvm::Load::build(rewriter, address).result(ty).value()
}

/// A plain store.
pub fn store(rewriter: &mut Rewriter<'_>, value: Value, address: Value) {
    llvm::Store::build(rewriter, value, address).finish();
}

/// Copies bytes between places that do not overlap.
pub fn copy_bytes(rewriter: &mut Rewriter<'_>, target: Value, source: Value, length: Value) {
    let copy = rewriter.build(llvm::Memcpy::KEY).operands([target, source, length]);
    copy.set(llvm::MemIntrinsic::IS_VOLATILE, false).finish();
}

/// Stack memory for one value of a type.
pub fn stack_slot(rewriter: &mut Rewriter<'_>, index: Type, ty: Type) -> Value {
    let (one, pointer) = (index_constant(rewriter, index, 1), llvm::pointer_type(rewriter.ctx()));
    llvm::Alloca::build(rewriter, one, ty).result(pointer).value()
}

/// Puts a value on the stack, and gives its address.
pub fn spill(rewriter: &mut Rewriter<'_>, index: Type, value: Value) -> Value {
    let ty = rewriter.ty(value);
    let slot = stack_slot(rewriter, index, ty);
    store(rewriter, value, slot);
    slot
}

/// The top of the stack, for `llvm.intr.stackrestore`.
pub fn stack_mark(rewriter: &mut Rewriter<'_>) -> Value {
    let pointer = llvm::pointer_type(rewriter.ctx());
    llvm::StackSave::build(rewriter).result(pointer).value()
}

/// A branch on a condition. Each way is a block and its arguments.
pub fn branch_if(rewriter: &mut Rewriter<'_>, condition: Value, ways: [(Block, &[Value]); 2]) {
    let mut branch = rewriter.build(llvm::CondBr::KEY).operand(condition);
    for (block, arguments) in ways {
        branch = branch.successor(block).operands(arguments.iter().copied());
    }
    branch.finish();
}

/// Checks that the op's block may be [split](split_before).
///
/// # Errors
/// If the op around it, such as an `scf.for`, holds only one block.
pub fn ensure_splittable(body: &Body, op: Op) -> MatchResult {
    let holds_many = |parent| {
        let info = body.info(parent);
        !info.traits().intersects(Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS)
            && info.regions().iter().all(|region| matches!(region.constraint, RegionShape::Any))
    };
    let last = body.block_of(op).and_then(|block| body.last_op(block));
    let is_terminated = last.is_some_and(|last| body.info(last).might_have(Traits::TERMINATOR));
    ensure(
        is_terminated && body.parent_op(op).is_some_and(holds_many),
        "its region cannot have several blocks",
    )
}

/// Moves the op and all behind it to a new block, which it gives. The rewriter goes to the end of the old one.
///
/// # Panics
/// If the op is detached.
pub fn split_before(rewriter: &mut Rewriter<'_>, op: Op) -> Block {
    let head = rewriter.block_of(op).expect("the op is in a block");
    let tail = rewriter.split_block(InsertPoint::Before(op)).expect("the block is in a region");
    rewriter.set_point(InsertPoint::End(head));
    tail
}

/// Adds a block with arguments of these types before another.
///
/// # Panics
/// If that one is detached.
pub fn block_before(rewriter: &mut Rewriter<'_>, next: Block, types: &[Type]) -> Block {
    let region = rewriter.block_region(next).expect("the block is in a region");
    let block = rewriter.add_block_with(region, types);
    rewriter.move_block(block, region, Some(next)).expect("a new block can go anywhere");
    block
}
