//! The properties of ops.

use isopass_ir::Attr;
use isopass_ir::def::{Native, OpName};

use super::bytes::Put;
use super::tables::{Encoder, Tables};
use crate::properties::{Field, Form};

impl Tables<'_> {
    /// The index of the entry with these properties, or what is wrong with them. `buffer` is for its own use.
    pub(super) fn properties_index(
        &mut self,
        name: OpName,
        slots: &[Option<Attr>],
        buffer: &mut Vec<u8>,
    ) -> Result<usize, String> {
        let (info, index) = (self.ctx.op_info(name), self.name_index(name));
        buffer.clear();
        let mut encoder = Encoder::new(self, buffer);
        if !info.is_registered() {
            slots.iter().flatten().for_each(|&only| encoder.attr(only));
        }
        for number in 0..encoder.tables.fields[index].len() {
            let Field { slot, form } = encoder.tables.fields[index][number];
            encoder.field(form, slots[slot]).ok_or_else(|| {
                let (op, prop, dialect) = (info.name(), &info.props()[slot].name, info.dialect_name());
                match form {
                    Form::Native(Native::Unknown) => format!(
                        "only the C++ of the dialect '{dialect}' knows the encoding of '{prop}' in '{op}'; \
                         --delegate-to=PROGRAM has a program write the bytecode"
                    ),
                    _ => {
                        format!("'{op}' cannot be stored, since its '{prop}' is missing or of the wrong kind")
                    }
                }
            })?;
        }
        Ok(self.properties.index(buffer[..].into()))
    }
}

impl Encoder<'_, '_> {
    fn field(&mut self, form: Form, value: Option<Attr>) -> Option<()> {
        let ctx = self.ctx;
        match form {
            Form::Required => self.attr(value?),
            Form::Optional => self.optional_attr(value),
            Form::Native(Native::Unit | Native::Bool) => {
                self.out.push(value.is_some_and(|value| value != Attr::FALSE).into());
            }
            Form::Native(Native::Int(_)) => self.out.number(ctx.as_i64(value?)?.cast_unsigned()),
            Form::Native(Native::Enum(_)) => self.out.number(ctx.as_int(value?)?.to_u64()?),
            Form::Native(Native::String) => self.string(ctx.as_string(value?)?),
            Form::Native(_) => return None,
            Form::Segments(groups) => {
                let mut sizes = ctx.as_i32_array(value?).filter(|sizes| sizes.len() == groups)?;
                self.out.flagged(groups, false);
                sizes.try_for_each(|size| u64::try_from(size).ok().map(|size| self.out.number(size)))?;
            }
        }
        Some(())
    }
}
