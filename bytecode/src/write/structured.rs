//! The attributes of other dialects that have an encoding.

use isopass_ir::{Param, Structured};

use super::bytes::Put;
use super::tables::{Encoder, Written, string_attr};
use crate::dialects::{ParamForm, encoded_attrs, param_forms};

impl Encoder<'_, '_> {
    /// Writes nothing if the attribute has no encoding, or one that would lose a parameter.
    pub(super) fn structured_attr(&mut self, value: &Structured) -> Option<Written> {
        let (ctx, def) = (self.ctx, self.ctx.definition_of(value));
        let encoded = encoded_attrs(def.dialect_name().as_bytes());
        let code = encoded.iter().position(|(name, _)| *name == def.name())?;
        let (count, defaults) = (encoded[code].1, def.defaults(ctx));
        let forms =
            param_forms(def, count, defaults).filter(|_| value.params()[count..] == defaults[count..])?;
        self.out.index(code);
        forms.into_iter().zip(value.params()).for_each(|(form, param)| self.param(form, param));
        Some(Written::Encoded(self.tables.dialects.index(ctx.ident(def.dialect_name()))))
    }

    fn param(&mut self, form: ParamForm, param: &Param) {
        let (numbers, strings, attrs) = (param.ints(), param.strings(), param.attrs());
        let number = |this: &mut Self, number: i64| this.out.number(number.cast_unsigned());
        match form {
            ParamForm::Bool => self.out.push((*param == Param::Bool(true)).into()),
            ParamForm::Number => numbers.iter().for_each(|&only| number(self, only)),
            ParamForm::OptionalNumber => number(self, numbers.first().map_or(0, |only| only << 1 | 1)),
            ParamForm::String => strings.iter().for_each(|&only| self.string(only)),
            ParamForm::OptionalString => {
                self.optional_attr(strings.first().map(|&only| string_attr(self.ctx, only)))
            }
            ParamForm::Attr => attrs.iter().for_each(|&only| self.attr(only)),
            ParamForm::OptionalAttr => self.optional_attr(attrs.first().copied()),
            ParamForm::Numbers => self.optional_list(numbers, number),
            ParamForm::Attrs => self.optional_list(attrs, |this, attr| this.optional_attr(Some(attr))),
        }
    }

    fn optional_list<T: Copy>(&mut self, items: &[T], item: impl FnMut(&mut Self, T)) {
        self.out.push((!items.is_empty()).into());
        if !items.is_empty() {
            self.list(items, item);
        }
    }
}
