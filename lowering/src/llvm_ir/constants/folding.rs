//! Turns ops whose operands are constants into constants.
//!
//! An initializer must come to one constant. A function is treated alike, so that the address of a field of a
//! global is a constant again after an import has made ops of it.

use std::sync::Arc;

use isopass_dialects::llvm::{self, FCmpPredicate, ICmpPredicate};
use isopass_ir::num::{Float, Int};
use isopass_ir::{Op, Type, Value};

use super::{Aggregate, Constant};
use crate::llvm_ir::ops::Kind;
use crate::llvm_ir::values::Typed;
use crate::llvm_ir::writer::{Writer, symbol};

/// Where an op lies. In a function a large constant is better left as instructions, since each use repeats it.
#[derive(Clone, Copy)]
pub(in crate::llvm_ir) enum Place {
    Function,
    Initializer,
}

impl Place {
    fn most_members(self) -> usize {
        match self {
            Self::Function => 64,
            Self::Initializer => 1 << 24,
        }
    }

    fn longest_expression(self) -> usize {
        match self {
            Self::Function => 1 << 12,
            Self::Initializer => 1 << 16,
        }
    }
}

impl<'a> Writer<'a> {
    /// The constant that the current op gives, if it gives one.
    pub(in crate::llvm_ir) fn fold(
        &mut self,
        kind: Kind,
        result: Value,
        place: Place,
    ) -> Option<Constant<'a>> {
        let (body, ctx, op) = (self.body, self.ctx, self.op);
        if !body.operands(op).all(|operand| self.values.constant(operand).is_some()) {
            return None;
        }
        let ty = body.ty(result);
        match kind {
            Kind::Constant => Some(self.constant_of(llvm::Constant::new(body, op).value(), ty)),
            Kind::Zero => Some(Constant::zero(ctx, ty)),
            Kind::Undef => Some(Constant::Undef),
            Kind::Poison => Some(Constant::Poison),
            Kind::AddressOf => Some(Constant::Address(llvm::AddressOf::new(body, op).global_name())),
            Kind::DsoLocalEquivalent => {
                let name = ctx.as_flat_symbol(body.prop(op, llvm::DsoLocalEquivalent::FUNCTION_NAME)?)?;
                self.expression(place, |w| w.put(("dso_local_equivalent ", symbol(name))))
            }
            Kind::BlockAddress => {
                let address = llvm::BlockAddress::new(body, op).block_addr();
                let function = ctx.as_flat_symbol(address.function())?;
                let tag = llvm::BlockTagAttr::of(ctx, address.tag())?.id();
                self.expression(place, |w| w.put(("blockaddress(", symbol(function), ", %tag.", tag, ")")))
            }
            Kind::GetElementPtr => self.expression(place, |w| w.element_address(("(", ")"))),
            Kind::Cast(opcode, _) => self.fold_cast(opcode, ty, place),
            Kind::Binary(opcode, _) => self.fold_binary(opcode, place),
            Kind::InsertValue => {
                let insert = llvm::InsertValue::new(body, op);
                self.fold_insertion(insert.container(), insert.value(), &insert.position(), place)
            }
            Kind::InsertElement => {
                let insert = llvm::InsertElement::new(body, op);
                let position = self.int(insert.position())?.to_u64()?.try_into().ok()?;
                self.fold_insertion(insert.vector(), insert.value(), &[position], place)
            }
            Kind::ExtractValue => {
                let extract = llvm::ExtractValue::new(body, op);
                self.fold_extraction(extract.container(), &extract.position())
            }
            Kind::ExtractElement => {
                let extract = llvm::ExtractElement::new(body, op);
                let position = self.int(extract.position())?.to_u64()?.try_into().ok()?;
                self.fold_extraction(extract.vector(), &[position])
            }
            _ if matches!(place, Place::Function) => None,
            Kind::ShuffleVector => self.expression(place, |w| w.shuffle(("(", ")"))),
            _ => self.fold_choice(kind, op),
        }
    }

    fn expression(&mut self, place: Place, write: impl FnOnce(&mut Self)) -> Option<Constant<'a>> {
        let (text, is_leaf) = (self.aside(write), self.body.operands(self.op).is_empty());
        (is_leaf || text.len() <= place.longest_expression()).then(|| Constant::Expression(text.into()))
    }

    fn int(&self, value: Value) -> Option<&Int> {
        if let Constant::Int(int) = self.values.constant(value)? { Some(int) } else { None }
    }

    fn float(&self, value: Value) -> Option<Float> {
        if let Constant::Float(float) = self.values.constant(value)? { Some(*float) } else { None }
    }

    fn fold_cast(&mut self, opcode: &str, ty: Type, place: Place) -> Option<Constant<'a>> {
        let (ctx, operand) = (self.ctx, self.body.operand(self.op, 0));
        let (int, float) = (self.int(operand), self.float(operand));
        match opcode {
            "sext" => Some(Constant::Int(int?.sext_or_trunc(ctx.int_width(ty)?))),
            "zext" | "trunc" if int.is_some() => Some(Constant::Int(int?.zext_or_trunc(ctx.int_width(ty)?))),
            "sitofp" | "uitofp" => {
                Some(Constant::Float(Float::from_int(ctx.float_format(ty)?, int?, opcode == "sitofp")))
            }
            "fptosi" | "fptoui" => float?.to_int(ctx.int_width(ty)?, opcode == "fptosi").map(Constant::Int),
            "fpext" | "fptrunc" => self.float_as(float?, ty),
            "zext" => None,
            _ => self.expression(place, |w| w.put((opcode, " (", Typed(operand), " to ", ty, ")"))),
        }
    }

    fn fold_binary(&mut self, opcode: &str, place: Place) -> Option<Constant<'a>> {
        let (lhs, rhs) = (self.body.operand(self.op, 0), self.body.operand(self.op, 1));
        if let (Some(lhs), Some(rhs)) = (self.int(lhs), self.int(rhs)) {
            return integer_arithmetic(opcode, lhs, rhs).map(Constant::Int);
        }
        if let (Some(lhs), Some(rhs), Place::Initializer) = (self.float(lhs), self.float(rhs), place) {
            return float_arithmetic(opcode, lhs, rhs).map(Constant::Float);
        }
        let has_expression = matches!(opcode, "add" | "sub" | "xor");
        has_expression
            .then(|| self.expression(place, |w| w.put((opcode, " (", Typed(lhs), ", ", Typed(rhs), ")"))))?
    }

    /// The ops that only an initializer needs folded.
    fn fold_choice(&mut self, kind: Kind, op: Op) -> Option<Constant<'a>> {
        let body = self.body;
        let operand = |index| body.operand(op, index);
        let truth = |holds| Some(Constant::Int(Int::from_bool(holds)));
        match kind {
            Kind::FNeg => Some(Constant::Float(self.float(operand(0))?.neg())),
            Kind::Select => {
                let chosen = if self.int(operand(0))?.is_zero() { 2 } else { 1 };
                self.values.constant(operand(chosen)).cloned()
            }
            Kind::ICmp => {
                let predicate = llvm::ICmp::new(body, op).predicate();
                truth(compare_integers(predicate, self.int(operand(0))?, self.int(operand(1))?))
            }
            Kind::FCmp => {
                let predicate = llvm::FCmp::new(body, op).predicate();
                truth(compare_floats(predicate, self.float(operand(0))?, self.float(operand(1))?))
            }
            _ => None,
        }
    }

    fn fold_extraction(&mut self, container: Value, position: &[i64]) -> Option<Constant<'a>> {
        let (mut part, mut ty) = (self.values.constant(container)?.clone(), self.body.ty(container));
        for &index in position {
            let shape = Aggregate::of(self.ctx, ty)?;
            let index = usize::try_from(index).ok().filter(|&index| index < shape.len())?;
            (part, ty) = (self.member(&part, shape, index)?, shape.member_type(index));
        }
        Some(part)
    }

    /// A container that has no other use is changed in place, so that filling a long table takes linear time.
    fn fold_insertion(
        &mut self,
        container: Value,
        value: Value,
        position: &[i64],
        place: Place,
    ) -> Option<Constant<'a>> {
        // From here on nothing can fail, once the container has been taken.
        self.fold_extraction(container, position)?;
        let (mut path, mut ty) = (Vec::new(), self.body.ty(container));
        for &index in position {
            let shape = Aggregate::of(self.ctx, ty).filter(|shape| shape.len() <= place.most_members())?;
            path.push((shape, index as usize));
            ty = shape.member_type(index as usize);
        }
        let value = self.values.constant(value)?.clone();
        let mut whole = match self.body.has_one_use(container) {
            true => self.values.take_constant(container)?,
            false => self.values.constant(container)?.clone(),
        };
        let mut part = &mut whole;
        for (shape, index) in path {
            if !matches!(part, Constant::Members(_)) {
                let members =
                    (0..shape.len()).map(|index| self.member(part, shape, index)).collect::<Option<_>>()?;
                *part = Constant::Members(Arc::new(members));
            }
            let Constant::Members(members) = part else { return None };
            part = &mut Arc::make_mut(members)[index];
        }
        *part = value;
        Some(whole)
    }
}

/// `None` where the result is undefined.
fn integer_arithmetic(opcode: &str, lhs: &Int, rhs: &Int) -> Option<Int> {
    let amount = || rhs.to_u64().filter(|&amount| amount < lhs.width().into()).map(|amount| amount as u32);
    match opcode {
        "add" => Some(lhs.add(rhs)),
        "sub" => Some(lhs.sub(rhs)),
        "mul" => Some(lhs.mul(rhs)),
        "and" => Some(lhs.and(rhs)),
        "or" => Some(lhs.or(rhs)),
        "xor" => Some(lhs.xor(rhs)),
        "udiv" => lhs.udiv(rhs),
        "sdiv" => lhs.sdiv(rhs),
        "urem" => lhs.urem(rhs),
        "srem" => lhs.srem(rhs),
        "shl" => Some(lhs.shl(amount()?)),
        "lshr" => Some(lhs.lshr(amount()?)),
        "ashr" => Some(lhs.ashr(amount()?)),
        _ => None,
    }
}

fn float_arithmetic(opcode: &str, lhs: Float, rhs: Float) -> Option<Float> {
    match opcode {
        "fadd" => Some(lhs.add(rhs)),
        "fsub" => Some(lhs.sub(rhs)),
        "fmul" => Some(lhs.mul(rhs)),
        "fdiv" => Some(lhs.div(rhs)),
        "frem" => Some(lhs.rem(rhs)),
        _ => None,
    }
}

fn compare_integers(predicate: ICmpPredicate, lhs: &Int, rhs: &Int) -> bool {
    let (signed, unsigned) = (lhs.scmp(rhs), lhs.ucmp(rhs));
    match predicate {
        ICmpPredicate::Eq => signed.is_eq(),
        ICmpPredicate::Ne => signed.is_ne(),
        ICmpPredicate::Slt => signed.is_lt(),
        ICmpPredicate::Sle => signed.is_le(),
        ICmpPredicate::Sgt => signed.is_gt(),
        ICmpPredicate::Sge => signed.is_ge(),
        ICmpPredicate::Ult => unsigned.is_lt(),
        ICmpPredicate::Ule => unsigned.is_le(),
        ICmpPredicate::Ugt => unsigned.is_gt(),
        ICmpPredicate::Uge => unsigned.is_ge(),
    }
}

fn compare_floats(predicate: FCmpPredicate, lhs: Float, rhs: Float) -> bool {
    use FCmpPredicate::*;
    let Some(order) = lhs.compare(rhs) else {
        return matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
    };
    match predicate {
        Oeq | Ueq => order.is_eq(),
        One | Une => order.is_ne(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
        Ord | True => true,
        Uno | False => false,
    }
}
