//! The properties of ops.
//!
//! Nothing in a file says which properties an op had when it was written. So the bytes must be used up exactly, and
//! each attribute must be of its kind. Otherwise a file from another release could be taken for what it is not.

use isopass_ir::def::Native;
use isopass_ir::num::Int;
use isopass_ir::{Attr, AttrKind};

use super::cursor::{Cursor, Outcome};
use super::file::File;
use super::names::Name;
use super::needs_cpp;
use super::values::Decoder;
use crate::format::{section, since};
use crate::properties::{Field, Form};

/// The entries of the table. Ops of several kinds may share one.
pub(super) fn index<'a>(file: &File<'a>) -> Outcome<Vec<Cursor<'a>>> {
    if file.version < since::PROPERTIES {
        return Ok(Vec::new());
    }
    let mut cursor = file.section(section::PROPERTIES)?;
    if cursor.rest().is_empty() {
        return Ok(Vec::new());
    }
    let count = cursor.count()?;
    let entries =
        (0..count).map(|_| cursor.number().and_then(|size| cursor.take(size))).collect::<Outcome<_>>()?;
    cursor.finish("the properties").map(|()| entries)
}

impl Decoder<'_, '_> {
    /// Reads a whole entry into the slots of an op.
    pub(super) fn properties(&mut self, name: &Name<'_>, slots: &mut [Option<Attr>]) -> Outcome<()> {
        let (start, info) = (self.cursor, name.info);
        let has_unknown_field = name.fields.iter().any(|it| matches!(it.form, Form::Native(Native::Unknown)));
        if name.was_registered && (!info.is_registered() || has_unknown_field) {
            let what = format_args!("the properties of '{}'", info.name());
            return Err(start.fault(needs_cpp(what, info.dialect_name())));
        }
        let outcome = match name.was_registered {
            true => name.fields.iter().try_for_each(|&field| {
                slots[field.slot] = self.field(name, field)?;
                Ok(())
            }),
            false => self.properties_by_name(name, slots),
        };
        outcome.and_then(|()| self.cursor.finish("them")).map_err(|fault| {
            // A fault in another table has nothing to do with this op.
            if !(start.offset()..=start.offset() + start.rest().len()).contains(&fault.offset()) {
                return fault;
            }
            let (op, cause) = (info.name(), fault.message());
            self.fault(format_args!("the properties of '{op}' do not fit its definition here: {cause}"))
        })
    }

    /// A writer that lacks the op's definition stores one attribute.
    fn properties_by_name(&mut self, name: &Name<'_>, slots: &mut [Option<Attr>]) -> Outcome<()> {
        let attr = self.attr()?;
        if !name.info.is_registered() {
            slots[0] = Some(attr);
            return Ok(());
        }
        for &(key, value) in self.ctx.as_dict(attr).ok_or_else(|| self.fault("expected a dictionary"))? {
            let slot = name.prop_names.iter().position(|&known| known == key);
            let unknown = || self.fault(format_args!("it has none named '{}'", self.ctx.text(key)));
            slots[slot.ok_or_else(unknown)?] = Some(value);
        }
        Ok(())
    }

    fn field(&mut self, name: &Name<'_>, Field { slot, form }: Field) -> Outcome<Option<Attr>> {
        let value = match form {
            Form::Required => Some(self.attr()?),
            Form::Optional => self.optional_attr()?,
            Form::Native(native) => Some(self.native(native)?),
            Form::Segments(groups) => Some(self.segments(groups)?),
        };
        let prop = &name.info.props()[slot];
        if value.is_some_and(|value| !prop.constraint.accepts(self.ctx, value)) {
            return Err(self.fault(format_args!(
                "'{}' must be {}",
                prop.name,
                prop.constraint.description()
            )));
        }
        Ok(value)
    }

    fn native(&mut self, native: Native) -> Outcome<Attr> {
        Ok(match native {
            Native::Unit => {
                if self.cursor.boolean()? {
                    Attr::UNIT
                } else {
                    Attr::FALSE
                }
            }
            Native::Bool => Attr::from_bool(self.cursor.boolean()?),
            Native::Int(ty) | Native::Enum(ty) => {
                let (bits, width) = (self.cursor.number()?, self.ctx.storage_width(ty).unwrap_or(u64::BITS));
                let value = Int::from_u64(width, bits);
                if value.to_u64() != Some(bits) && value.to_i64() != Some(bits.cast_signed()) {
                    return Err(self.fault(format_args!("{bits} has over {width} bits")));
                }
                self.ctx.int_attr(ty, value)
            }
            Native::String => self.ctx.intern_attr(AttrKind::String { value: self.string()?, ty: None }),
            _ => return Err(self.fault("the encoding of one is unknown")),
        })
    }

    /// Either the first sizes, or only those that are not zero, each above the bits of its position.
    fn segments(&mut self, groups: usize) -> Outcome<Attr> {
        const MOST_POSITION_BITS: u64 = 8;
        let (count, is_sparse) = self.cursor.flagged()?;
        let position_bits = if is_sparse && count > 0 { self.cursor.number()? } else { 0 };
        if position_bits > MOST_POSITION_BITS {
            return Err(self.fault("the sizes of the segments are malformed"));
        }
        let mut sizes = vec![0; groups];
        for number in 0..count {
            let bits = self.cursor.number()?;
            let position = if is_sparse { bits & ((1 << position_bits) - 1) } else { number };
            let size =
                i32::try_from(bits >> position_bits).map_err(|_| self.fault("a segment is too large"))?;
            sizes[self.cursor.check_index(position, groups, "segment")?] = size;
        }
        Ok(self.ctx.i32_array_attr(&sizes))
    }
}
