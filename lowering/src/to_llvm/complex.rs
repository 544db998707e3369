//! The `complex` dialect, by the schoolbook formulas. Its other ops are for `convert-complex-to-standard`.

use isopass_dialects::{complex, llvm};
use isopass_ir::def::OpKey;
use isopass_ir::{Context, OpSpec, Rewriter, Type, TypeKind, Value, ensure};
use isopass_passes::conversion::{ConversionPattern, Values};
use smallvec::smallvec;

use super::counterpart::instantiate;
use super::{Counterpart, LlvmTypes, emit};

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    let constant = Counterpart::new(llvm::Constant::KEY);
    vec![
        types.pattern(complex::Constant::KEY, move |cx, _, op| {
            let part = part_type(cx.ctx(), cx.ty(cx.result(op, 0))).ok_or("it is not complex")?;
            ensure(cx.converted_type(part)? == part, "LLVM has no constants of its parts' type")?;
            constant.redefine(cx, op)
        }),
        types.pattern(complex::Create::KEY, |cx, _, op| {
            let (ty, parts) = (cx.converted_type(cx.ty(cx.result(op, 0)))?, cx.converted_operands(op)?);
            let number = emit::pack(cx, ty, &parts);
            cx.replace_converted(op, &[number]);
            Ok(())
        }),
        part(types, complex::Re::KEY, 0),
        part(types, complex::Im::KEY, 1),
        formula(types, complex::ADD, |f, [a, b, c, d]| smallvec![f.add(a, c), f.add(b, d)]),
        formula(types, complex::SUB, |f, [a, b, c, d]| smallvec![f.sub(a, c), f.sub(b, d)]),
        formula(types, complex::MUL, |f, [a, b, c, d]| {
            let [ac, bd, bc, ad] = [f.mul(a, c), f.mul(b, d), f.mul(b, c), f.mul(a, d)];
            smallvec![f.sub(ac, bd), f.add(bc, ad)]
        }),
        formula(types, complex::DIV, |f, [a, b, c, d]| {
            let [ac, bd, bc, ad] = [f.mul(a, c), f.mul(b, d), f.mul(b, c), f.mul(a, d)];
            let (real, imaginary, norm) = (f.add(ac, bd), f.sub(bc, ad), f.norm(c, d));
            smallvec![f.div(real, norm), f.div(imaginary, norm)]
        }),
        formula(types, complex::Abs::KEY, |f, [a, b]| {
            let norm = f.norm(a, b);
            smallvec![f.build(Step::Sqrt, &[norm])]
        }),
    ]
}

fn part_type(ctx: &Context, number: Type) -> Option<Type> {
    match *ctx.type_kind(number) {
        TypeKind::Complex(part) => Some(part),
        _ => None,
    }
}

fn part(types: &LlvmTypes, root: OpKey, field: i64) -> ConversionPattern {
    types.pattern(root, move |cx, _, op| {
        let number = cx.converted(cx.operand(op, 0))?;
        let part = emit::extract(cx, number, &[field]);
        cx.replace_converted(op, &[part]);
        Ok(())
    })
}

/// `compute` gets the real and imaginary part of each operand, and gives those of the result, or one real number.
fn formula<const PARTS: usize>(
    types: &LlvmTypes,
    root: OpKey,
    compute: fn(&mut Floats<'_, '_>, [Value; PARTS]) -> Values,
) -> ConversionPattern {
    let steps = Step::KEYS.map(Counterpart::new);
    types.pattern(root, move |cx, _, op| {
        let part = part_type(cx.ctx(), cx.ty(cx.operand(op, 0)));
        let has_floats = part.is_some_and(|part| llvm::is_float_type(cx.ctx(), part));
        ensure(has_floats, "LLVM has no arithmetic on its parts")?;
        let (ty, numbers) = (cx.converted_type(cx.ty(cx.result(op, 0)))?, cx.converted_operands(op)?);
        let parts = std::array::from_fn(|place| emit::extract(cx, numbers[place / 2], &[place as i64 % 2]));
        let specs = steps.each_ref().map(|step| step.spec(cx, op));
        let result = match compute(&mut Floats { rewriter: cx, specs }, parts)[..] {
            [real] => real,
            ref both => emit::pack(cx, ty, both),
        };
        cx.replace_converted(op, &[result]);
        Ok(())
    })
}

#[derive(Clone, Copy)]
enum Step {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
}

impl Step {
    /// In the order of the cases.
    const KEYS: [OpKey; 5] =
        [llvm::FAdd::KEY, llvm::FSub::KEY, llvm::FMul::KEY, llvm::FDiv::KEY, OpKey::new("llvm.intr.sqrt")];
}

/// Builds arithmetic that has the flags of the op being converted.
struct Floats<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    specs: [OpSpec; Step::KEYS.len()],
}

impl Floats<'_, '_> {
    fn build(&mut self, step: Step, operands: &[Value]) -> Value {
        let ty = self.rewriter.ty(operands[0]);
        instantiate(self.rewriter, &self.specs[step as usize], operands, ty)
    }

    fn add(&mut self, lhs: Value, rhs: Value) -> Value {
        self.build(Step::Add, &[lhs, rhs])
    }

    fn sub(&mut self, lhs: Value, rhs: Value) -> Value {
        self.build(Step::Sub, &[lhs, rhs])
    }

    fn mul(&mut self, lhs: Value, rhs: Value) -> Value {
        self.build(Step::Mul, &[lhs, rhs])
    }

    fn div(&mut self, lhs: Value, rhs: Value) -> Value {
        self.build(Step::Div, &[lhs, rhs])
    }

    /// The square of the absolute value.
    fn norm(&mut self, real: Value, imaginary: Value) -> Value {
        let (real_square, imaginary_square) = (self.mul(real, real), self.mul(imaginary, imaginary));
        self.add(real_square, imaginary_square)
    }
}
