//! Integers and floats.

use std::io::Write;

use isopass_dialects::llvm::PpcFp128Type;
use isopass_ir::Type;
use isopass_ir::num::{Float, FloatFormat, Int, Rounding};

use super::Constant;
use crate::llvm_ir::writer::{Words, Writer};

impl Words for &Int {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        match self.width() {
            1 => w.put(!self.is_zero()),
            _ => self.write_decimal(true, &mut w.piece.text),
        }
    }
}

impl Words for Float {
    fn write(self, w: &mut Writer<'_>) {
        let (bits, text) = (self.bits(), &mut w.piece.text);
        let written = match self.format() {
            FloatFormat::F16 => write!(text, "0xH{bits:04X}"),
            FloatFormat::BF16 => write!(text, "0xR{bits:04X}"),
            FloatFormat::F80 => write!(text, "0xK{bits:020X}"),
            FloatFormat::F128 => write!(text, "0xL{:016X}{:016X}", bits as u64, bits >> 64),
            format => {
                let double = if format == FloatFormat::F32 { widened(bits as u32) } else { bits as u64 };
                let value = f64::from_bits(double);
                // Such as 0.25 or 100.0, whose decimal form is short and has no exponent.
                let is_round = (value * 1024.0).fract() == 0.0 && value.abs() < 1e9;
                if is_round { write!(text, "{value:?}") } else { write!(text, "0x{double:016X}") }
            }
        };
        written.expect("a vector takes all bytes");
    }
}

/// LLVM writes a `float` as the `double` of the same value. A cast would make a signaling NaN quiet.
fn widened(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    let (sign, payload) = (u64::from(bits >> 31), u64::from(bits & 0x7f_ffff));
    (sign << 63) | (0x7ff << 52) | (payload << 29)
}

impl<'a> Writer<'a> {
    /// A float as a constant of `ty`. An integer of its width stands for a format that LLVM lacks.
    pub(super) fn float_as(&mut self, value: Float, ty: Type) -> Option<Constant<'a>> {
        match (self.ctx.float_format(ty), self.ctx.int_width(ty)) {
            (Some(format), _) if format == value.format() => Some(Constant::Float(value)),
            (Some(format), _) => Some(Constant::Float(value.convert(format, Rounding::NearestEven).0)),
            (_, Some(width)) if width == value.format().width() => {
                Some(Constant::Int(Int::from_u128(width, value.bits())))
            }
            _ if PpcFp128Type::is(self.ctx, ty) && value.format().width() <= 64 => {
                let pair = format!("0xM{:016X}{:016X}", value.to_f64().to_bits(), 0);
                Some(Constant::Expression(pair.as_bytes().into()))
            }
            _ => None,
        }
    }
}
