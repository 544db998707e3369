//! The payloads that the custom syntax of named ops leaves out.

use std::cmp::Ordering;

use isopass_ir::def::OpKey;
use isopass_ir::num::{Float, FloatFormat};
use isopass_ir::{
    Body, FromProp, InsertPoint, Loc, OpSpec, Rewriter, Type, TypeKind, TypeList, Value, interface,
};
use smallvec::SmallVec;

use super::{Contraction, Conversion, Copy, Elementwise, Function, Index, Yield, element_type};
use crate::{arith, complex};

/// A value, or why the op's element types do not allow it.
type Built = Result<Value, &'static str>;

/// What a named op computes from the elements of its inputs and of its one init.
#[derive(Clone, Copy, Debug)]
pub(super) enum Payload {
    /// The input as it is.
    Forward,
    /// The input, converted as [`Copy::cast`] says.
    Convert,
    Apply(Function),
    /// The function in [`Elementwise::kind`].
    ApplyKind,
    /// `init + a * b`, in the init's type.
    Product,
    /// The same, with the factors converted as [`Contraction::cast`] says.
    ProductWithCast,
    /// `init + (a - a_zero) * (b - b_zero)`
    QuantizedProduct,
    /// The function of the init and the first input.
    Pool(Function),
    /// A number between two inputs, from a third and the indices.
    Random,
}

interface!(Payload);

/// Gives a named op that is yet to be made its region. It must have the right number of operands.
pub(super) fn add(body: &mut Body, spec: &mut OpSpec) -> Result<(), &'static str> {
    let ctx = body.ctx();
    let payload = *ctx.op_info(spec.name).interface::<Payload>().ok_or("has no implicit payload")?;
    let conversion = match payload {
        Payload::Convert => spec.prop(Copy::CAST),
        Payload::ProductWithCast => spec.prop(Contraction::CAST),
        _ => None,
    };
    let conversion =
        conversion.and_then(|attr| Conversion::from_prop(ctx, attr)).unwrap_or(Conversion::Signed);
    let payload = match payload {
        Payload::ApplyKind => {
            let kind = spec.prop(Elementwise::KIND).and_then(|attr| Function::from_prop(ctx, attr));
            Payload::Apply(kind.ok_or("needs a kind")?)
        }
        other => other,
    };
    let types: TypeList = spec.operands.iter().map(|&operand| element_type(ctx, body.ty(operand))).collect();

    let region = body.new_region();
    spec.regions.push(region);
    let block = body.add_block(region);
    let elements = SmallVec::<[Value; 5]>::from_slice(body.add_args(block, &types, Loc::UNKNOWN));
    let mut scalars = Scalars(Rewriter::new(body, InsertPoint::End(block), Loc::UNKNOWN));
    let result = scalars.compute(payload, conversion, &elements)?;
    Yield::build(&mut scalars.0, &[result]).finish();
    Ok(())
}

/// The sorts of numbers for which a function needs different ops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Bool,
    Integer,
    Float,
    Complex,
}

/// Builds arithmetic with the ops that suit the types.
struct Scalars<'a>(Rewriter<'a>);

impl Scalars<'_> {
    fn compute(&mut self, payload: Payload, conversion: Conversion, elements: &[Value]) -> Built {
        const MISCOUNTED: &str = "has the wrong number of operands";
        let (&init, inputs) = elements.split_last().ok_or(MISCOUNTED)?;
        let ty = self.0.ty(init);
        match (payload, inputs) {
            (Payload::Forward, &[input]) => Ok(input),
            (Payload::Convert, &[input]) => Ok(self.convert(input, ty, conversion)),
            (Payload::Apply(function), &[x]) => self.unary(function, x),
            (Payload::Apply(function), &[a, b]) => self.binary(function, a, b),
            (Payload::Apply(Function::Select), &[condition, a, b]) => {
                Ok(arith::select(&mut self.0, condition, a, b))
            }
            (Payload::Product | Payload::ProductWithCast, &[a, b]) => {
                let [a, b] = [a, b].map(|factor| self.convert(factor, ty, conversion));
                self.add_product(init, a, b)
            }
            (Payload::QuantizedProduct, &[a, b, a_zero, b_zero]) => {
                let [a, b] = [[a, a_zero], [b, b_zero]].map(|pair| {
                    let [factor, zero] = pair.map(|value| self.convert(value, ty, conversion));
                    self.binary(Function::Sub, factor, zero)
                });
                self.add_product(init, a?, b?)
            }
            (Payload::Pool(combine), &[input, _]) => {
                let is_unsigned = matches!(combine, Function::MaxUnsigned | Function::MinUnsigned);
                let input =
                    self.convert(input, ty, if is_unsigned { Conversion::Unsigned } else { conversion });
                self.binary(combine, init, input)
            }
            (Payload::Random, &[least, greatest, seed]) => self.random(least, greatest, seed, ty),
            _ => Err(MISCOUNTED),
        }
    }

    fn add_product(&mut self, sum: Value, a: Value, b: Value) -> Built {
        let product = self.binary(Function::Mul, a, b)?;
        self.binary(Function::Add, sum, product)
    }

    fn sort(&self, ty: Type) -> Option<Number> {
        match self.0.ctx().type_kind(ty) {
            TypeKind::Integer { width: 1, .. } => Some(Number::Bool),
            TypeKind::Integer { .. } => Some(Number::Integer),
            TypeKind::Float(_) => Some(Number::Float),
            TypeKind::Complex(_) => Some(Number::Complex),
            _ => None,
        }
    }

    fn unary(&mut self, function: Function, x: Value) -> Built {
        let ty = self.0.ty(x);
        let format = self.0.ctx().float_format(ty).ok_or("works only on floats")?;
        let op = match function {
            Function::Reciprocal => {
                let one = self.float(Float::one(format));
                return self.binary(Function::Div, one, x);
            }
            Function::Square => return self.binary(Function::Mul, x, x),
            Function::NegF => arith::NEGF,
            Function::Exp => OpKey::new("math.exp"),
            Function::Log => OpKey::new("math.log"),
            Function::Abs => OpKey::new("math.absf"),
            Function::Ceil => OpKey::new("math.ceil"),
            Function::Floor => OpKey::new("math.floor"),
            Function::Round => OpKey::new("math.round"),
            Function::Sqrt => OpKey::new("math.sqrt"),
            Function::Rsqrt => OpKey::new("math.rsqrt"),
            Function::Tanh => OpKey::new("math.tanh"),
            Function::Erf => OpKey::new("math.erf"),
            _ => return Err("needs more than one input"),
        };
        Ok(self.0.build(op).operand(x).result(ty).value())
    }

    fn binary(&mut self, function: Function, a: Value, b: Value) -> Built {
        let ty = self.0.ty(a);
        let sort =
            self.sort(ty).filter(|_| self.0.ty(b) == ty).ok_or("needs numbers that convert to one type")?;
        let op = match (function, sort) {
            (Function::Add, Number::Bool) => arith::ORI,
            (Function::Add, Number::Integer) => arith::ADDI,
            (Function::Add, Number::Float) => arith::ADDF,
            (Function::Add, Number::Complex) => complex::ADD,
            (Function::Sub, Number::Integer) => arith::SUBI,
            (Function::Sub, Number::Float) => arith::SUBF,
            (Function::Sub, Number::Complex) => complex::SUB,
            (Function::Mul, Number::Bool) => arith::ANDI,
            (Function::Mul, Number::Integer) => arith::MULI,
            (Function::Mul, Number::Float) => arith::MULF,
            (Function::Mul, Number::Complex) => complex::MUL,
            (Function::Div, Number::Integer) => arith::DIVSI,
            (Function::Div, Number::Float) => arith::DIVF,
            (Function::Div, Number::Complex) => complex::DIV,
            (Function::DivUnsigned, Number::Integer) => arith::DIVUI,
            (Function::MaxSigned, Number::Bool | Number::Integer) => arith::MAXSI,
            (Function::MinSigned, Number::Bool | Number::Integer) => arith::MINSI,
            (Function::MaxUnsigned, Number::Integer) => arith::MAXUI,
            (Function::MinUnsigned, Number::Integer) => arith::MINUI,
            (Function::MaxSigned, Number::Float) => arith::MAXIMUMF,
            (Function::MinSigned, Number::Float) => arith::MINIMUMF,
            (Function::PowF, Number::Float) => OpKey::new("math.powf"),
            _ => return Err("does not work on elements of this type"),
        };
        Ok(self.0.build(op).operands([a, b]).result(ty).value())
    }

    /// The value in another type. Where there is no conversion it stays as it is, which its user then refuses.
    fn convert(&mut self, value: Value, to: Type, conversion: Conversion) -> Value {
        let (ctx, from) = (self.0.ctx(), self.0.ty(value));
        let by_sign = |signed, unsigned| if conversion == Conversion::Signed { signed } else { unsigned };
        let by_width = |from: u32, to: u32, extend, truncate| match from.cmp(&to) {
            Ordering::Less => Some(extend),
            Ordering::Equal => None,
            Ordering::Greater => Some(truncate),
        };
        let op = match (ctx.type_kind(from), ctx.type_kind(to)) {
            _ if from == to => None,
            (_, &TypeKind::Complex(part)) => return self.convert_to_complex(value, to, part, conversion),
            (TypeKind::Index, TypeKind::Integer { .. }) => Some(arith::INDEX_CAST),
            (TypeKind::Float(_), TypeKind::Integer { .. }) => Some(by_sign(arith::FPTOSI, arith::FPTOUI)),
            (TypeKind::Integer { .. }, TypeKind::Float(_)) => Some(by_sign(arith::SITOFP, arith::UITOFP)),
            (TypeKind::Integer { width: from, .. }, TypeKind::Integer { width: to, .. }) => {
                by_width(*from, *to, by_sign(arith::EXTSI, arith::EXTUI), arith::TRUNCI)
            }
            (TypeKind::Float(from), TypeKind::Float(to)) => {
                by_width(from.width(), to.width(), arith::EXTF, arith::TRUNCF)
            }
            _ => None,
        };
        op.map_or(value, |op| arith::cast(&mut self.0, op, value, to))
    }

    fn convert_to_complex(&mut self, value: Value, to: Type, part: Type, conversion: Conversion) -> Value {
        let ctx = self.0.ctx();
        let Some(format) = ctx.float_format(part) else { return value };
        let parts = match *ctx.type_kind(self.0.ty(value)) {
            TypeKind::Complex(old_part) => [complex::Re::KEY, complex::Im::KEY]
                .map(|op| self.0.build(op).operand(value).result(old_part).value())
                .map(|old| self.convert(old, part, conversion)),
            TypeKind::Float(_) | TypeKind::Integer { .. } => {
                [self.convert(value, part, conversion), self.float(Float::zero(format))]
            }
            _ => return value,
        };
        self.0.build(complex::Create::KEY).operands(parts).result(to).value()
    }

    fn float(&mut self, value: Float) -> Value {
        let attr = self.0.ctx().float_attr(value);
        arith::constant(&mut self.0, attr)
    }

    fn integer_as(&mut self, ty: Type, value: i64) -> Value {
        let wide = arith::int_constant(&mut self.0, Type::I64, value);
        self.convert(wide, ty, Conversion::Signed)
    }

    /// Mixes each index into the seed by a step of a linear congruential generator, and scales the outcome from the
    /// range of `i32` to that of the inputs.
    fn random(&mut self, least: Value, greatest: Value, seed: Value, ty: Type) -> Built {
        const MULTIPLIER: i64 = 1_103_515_245;
        const INCREMENT: i64 = 12_345;
        const ONE_OVER_RANGE: f64 = 2.328_306_4e-10;

        let offset = self.integer_as(Type::F64, i32::MAX.into());
        let [column, row] = [1, 0].map(|position| {
            let index = Index::build(&mut self.0, position).result(Type::INDEX).value();
            self.convert(index, Type::I32, Conversion::Signed)
        });
        let mut state = seed;
        for index in [row, column] {
            state = self.binary(Function::Add, index, state)?;
            for (function, constant) in [(Function::Mul, MULTIPLIER), (Function::Add, INCREMENT)] {
                let constant = self.integer_as(Type::I32, constant);
                state = self.binary(function, state, constant)?;
            }
        }
        let signed = self.convert(state, Type::F64, Conversion::Signed);
        let natural = self.binary(Function::Add, offset, signed)?;
        let span = self.binary(Function::Sub, greatest, least)?;
        let unit = self.float(Float::from_f64(FloatFormat::F64, ONE_OVER_RANGE));
        let scale = self.binary(Function::Mul, span, unit)?;
        let scaled = self.binary(Function::Mul, natural, scale)?;
        let shifted = self.binary(Function::Add, scaled, least)?;
        Ok(self.convert(shifted, ty, Conversion::Signed))
    }
}
