//! Values with operators, so that formulas read as formulas. Evaluating one builds its ops.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

use isopass_dialects::arith::{self, FloatBinary, FloatPredicate, FloatUnary};
use isopass_dialects::complex;
use isopass_ir::def::OpKey;
use isopass_ir::num::{Float, FloatFormat};
use isopass_ir::{Attr, Context, NoMatch, OpSpec, Rewriter, Type, TypeKind, Value};

/// Builds the ops of one formula.
pub(super) struct Formula<'f> {
    /// Inserts an op, and gives its result.
    add: &'f dyn Fn(&OpSpec) -> Value,
    ctx: &'f Context,
    loc: isopass_ir::Loc,
    number_type: Type,
    part_type: Type,
    format: FloatFormat,
    flags: u64,
    /// The constants that it has built, by their attributes.
    constants: RefCell<Vec<(Attr, Value)>>,
}

impl Formula<'_> {
    /// Lends `compute` a formula for numbers of a complex type, whose arithmetic has these fast-math flags.
    pub(super) fn write(
        rewriter: &mut Rewriter<'_>,
        number_type: Type,
        flags: u64,
        compute: impl FnOnce(&Formula<'_>) -> Value,
    ) -> Result<Value, NoMatch> {
        let (ctx, loc) = (&rewriter.ctx().clone(), rewriter.default_loc());
        let TypeKind::Complex(part_type) = *ctx.type_kind(number_type) else {
            return Err("its operand is not complex".into());
        };
        let format = ctx.float_format(part_type).ok_or("its parts are not floats")?;
        let rewriter = RefCell::new(rewriter);
        let add = &|spec: &OpSpec| {
            let mut rewriter = rewriter.borrow_mut();
            let op = rewriter.add(spec);
            rewriter.result(op, 0)
        };
        let constants = RefCell::default();
        Ok(compute(&Formula { add, ctx, loc, number_type, part_type, format, flags, constants }))
    }

    fn spec(&self, key: OpKey, operands: &[Value], result: Type) -> OpSpec {
        let mut spec = OpSpec::new(self.ctx.op_of(key), self.loc);
        spec.operands.extend_from_slice(operands);
        spec.results.push(result);
        spec
    }

    fn build(&self, key: OpKey, operands: &[Value], result: Type) -> Value {
        (self.add)(&self.spec(key, operands, result))
    }

    /// An op of the family [`FloatUnary`] or [`FloatBinary`].
    fn arithmetic(&self, key: OpKey, operands: &[Value]) -> Value {
        let mut spec = self.spec(key, operands, self.part_type);
        let slot = if operands.len() == 1 { FloatUnary::FASTMATH } else { FloatBinary::FASTMATH };
        spec.set(self.ctx, slot, self.flags);
        (self.add)(&spec)
    }

    /// The real number that an op of one operand gives.
    pub(super) fn cast(&self, key: OpKey, operand: Value) -> Real<'_> {
        Real { formula: self, value: self.build(key, &[operand], self.part_type) }
    }

    pub(super) fn parts(&self, number: Value) -> Complex<'_> {
        Complex { re: self.cast(complex::Re::KEY, number), im: self.cast(complex::Im::KEY, number) }
    }

    pub(super) fn constant(&self, number: f64) -> Real<'_> {
        let attr = self.ctx.float_attr(Float::from_f64(self.format, number));
        let known = self.constants.borrow().iter().find(|known| known.0 == attr).map(|known| known.1);
        let value = known.unwrap_or_else(|| {
            let mut spec = self.spec(arith::CONSTANT, &[], self.part_type);
            spec.set_prop(arith::Constant::VALUE, attr);
            let value = (self.add)(&spec);
            self.constants.borrow_mut().push((attr, value));
            value
        });
        Real { formula: self, value }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Real<'f> {
    formula: &'f Formula<'f>,
    pub(super) value: Value,
}

macro_rules! functions {
    ($($method:ident($($other:ident)?) = $name:literal;)*) => {$(
        pub(super) fn $method(self $(, $other: Self)?) -> Self {
            Self { value: self.formula.arithmetic(OpKey::new($name), &[self.value $(, $other.value)?]), ..self }
        }
    )*};
}

impl<'f> Real<'f> {
    functions! {
        abs() = "math.absf";
        sqrt() = "math.sqrt";
        exp() = "math.exp";
        expm1() = "math.expm1";
        log() = "math.log";
        log1p() = "math.log1p";
        sin() = "math.sin";
        cos() = "math.cos";
        sinh() = "math.sinh";
        cosh() = "math.cosh";
        tanh() = "math.tanh";
        pow(exponent) = "math.powf";
        atan2(x) = "math.atan2";
        with_sign_of(other) = "math.copysign";
        max(other) = "arith.maximumf";
        min(other) = "arith.minimumf";
    }

    /// A constant of the same type.
    pub(super) fn constant(self, number: f64) -> Self {
        self.formula.constant(number)
    }

    fn compare(self, predicate: FloatPredicate, other: Self) -> Truth<'f> {
        let formula = self.formula;
        let mut spec = formula.spec(arith::CMPF, &[self.value, other.value], Type::I1);
        spec.set(formula.ctx, arith::CmpF::PREDICATE, predicate);
        Truth { formula, value: (formula.add)(&spec) }
    }

    pub(super) fn equals(self, other: Self) -> Truth<'f> {
        self.compare(FloatPredicate::Oeq, other)
    }

    pub(super) fn differs_from(self, other: Self) -> Truth<'f> {
        self.compare(FloatPredicate::Une, other)
    }

    pub(super) fn is_below(self, other: Self) -> Truth<'f> {
        self.compare(FloatPredicate::Olt, other)
    }

    pub(super) fn is(self, number: f64) -> Truth<'f> {
        self.equals(self.constant(number))
    }

    pub(super) fn is_nan(self) -> Truth<'f> {
        self.compare(FloatPredicate::Uno, self)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $key:expr;)*) => {$(
        impl $operator for Real<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self { value: self.formula.arithmetic($key, &[self.value, other.value]), ..self }
            }
        }

        impl $operator<f64> for Real<'_> {
            type Output = Self;

            fn $method(self, number: f64) -> Self {
                self.$method(self.constant(number))
            }
        }
    )*};
}

operators! {
    Add add arith::ADDF;
    Sub sub arith::SUBF;
    Mul mul arith::MULF;
    Div div arith::DIVF;
}

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: self.formula.arithmetic(arith::NEGF, &[self.value]), ..self }
    }
}

/// An `i1`.
#[derive(Clone, Copy)]
pub(super) struct Truth<'f> {
    formula: &'f Formula<'f>,
    pub(super) value: Value,
}

impl<'f> Truth<'f> {
    /// Both sides have been computed by now.
    pub(super) fn select(self, if_true: Real<'f>, if_false: Real<'f>) -> Real<'f> {
        let operands = [self.value, if_true.value, if_false.value];
        Real { value: self.formula.build(arith::SELECT, &operands, self.formula.part_type), ..if_true }
    }

    pub(super) fn select_both(self, if_true: Complex<'f>, if_false: Complex<'f>) -> Complex<'f> {
        Complex { re: self.select(if_true.re, if_false.re), im: self.select(if_true.im, if_false.im) }
    }
}

impl BitAnd for Truth<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { value: self.formula.build(arith::ANDI, &[self.value, other.value], Type::I1), ..self }
    }
}

impl BitOr for Truth<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { value: self.formula.build(arith::ORI, &[self.value, other.value], Type::I1), ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Complex<'f> {
    pub(super) re: Real<'f>,
    pub(super) im: Real<'f>,
}

impl<'f> Complex<'f> {
    /// Builds the complex value.
    pub(super) fn join(self) -> Value {
        let formula = self.re.formula;
        formula.build(complex::Create::KEY, &[self.re.value, self.im.value], formula.number_type)
    }

    pub(super) fn map(self, function: impl Fn(Real<'f>) -> Real<'f>) -> Self {
        Self { re: function(self.re), im: function(self.im) }
    }

    pub(super) fn is_zero(self) -> Truth<'f> {
        self.re.is(0.0) & self.im.is(0.0)
    }
}

impl Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.im * other.re + self.re * other.im }
    }
}
