//! The attributes of other dialects that have an encoding.

use isopass_ir::{Attr, Param};

use super::cursor::Outcome;
use super::needs_cpp;
use super::values::Decoder;
use crate::dialects::{ParamForm, encoded_attrs, param_forms};

impl Decoder<'_, '_> {
    pub(super) fn structured_attr(&mut self, dialect: &[u8]) -> Outcome<Attr> {
        let (ctx, start) = (self.ctx, self.cursor);
        let known = self.cursor.number().ok().and_then(|code| {
            let &(name, count) = encoded_attrs(dialect).get(usize::try_from(code).ok()?)?;
            let def = ctx.find_attr_def(name)?;
            Some((def, param_forms(def, count, def.defaults(ctx))?))
        });
        let (def, forms) =
            known.ok_or_else(|| start.fault(needs_cpp("this attribute", dialect.escape_ascii())))?;
        let mut params: Vec<Param> =
            forms.into_iter().map(|form| self.param(form)).collect::<Outcome<_>>()?;
        params.resize(def.params().len(), Param::Absent);
        ctx.structured_attr(def, params).map_err(|message| start.fault(message))
    }

    fn param(&mut self, form: ParamForm) -> Outcome<Param> {
        Ok(match form {
            ParamForm::Bool => self.cursor.boolean()?.into(),
            ParamForm::Number => self.cursor.number()?.into(),
            ParamForm::OptionalNumber => match self.cursor.flagged()? {
                (number, true) => number.into(),
                (_, false) => Param::Absent,
            },
            ParamForm::String => self.string()?.into(),
            ParamForm::OptionalString => match self.optional_attr()? {
                Some(attr) => self.string_of(attr)?.into(),
                None => Param::Absent,
            },
            ParamForm::Attr => self.attr()?.into(),
            ParamForm::OptionalAttr => self.optional_attr()?.map_or(Param::Absent, Param::Attr),
            ParamForm::Numbers => {
                Param::Ints(self.optional_list(|this| Ok(this.cursor.number()?.cast_signed()))?)
            }
            ParamForm::Attrs => {
                Param::Attrs(self.optional_list(|this| {
                    this.optional_attr()?.ok_or_else(|| this.fault("a list has a gap"))
                })?)
            }
        })
    }

    fn optional_list<T>(&mut self, item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Box<[T]>> {
        if self.cursor.boolean()? { self.list(item) } else { Ok(Box::default()) }
    }
}
