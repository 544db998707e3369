//! An op's attributes and properties: what they must be, how a format spells them, and their defaults.

use isopass_ir::def::{AttrConstraint, AttrSyntax, Native, Prop};
use isopass_ir::{Attr, AttrKind, Type};

use crate::classes::plain_name;
use crate::cpp::{Scope, Value};
use crate::records::Record;
use crate::types::description;
use crate::{Loader, enums};

/// How a format spells a property.
pub(crate) enum Spelling {
    Declared,
    /// As `name<...>`.
    Named(String),
    NeedsCpp,
}

impl Loader<'_> {
    /// An argument of class `Attr`. A format spells one that is `qualified` in full.
    pub(crate) fn attribute(&self, name: &str, record: Record<'_>, qualified: bool) -> (Prop, Spelling) {
        let base = record.chain("baseAttr").last().unwrap_or(record);
        let syntax = match self.attr_syntax(record, base) {
            Some(AttrSyntax::Enum(_) | AttrSyntax::Stripped(_) | AttrSyntax::Array(_)) | None
                if qualified =>
            {
                Some(AttrSyntax::Full)
            }
            syntax => syntax,
        };
        let spelling = if syntax.is_some() { Spelling::Declared } else { Spelling::NeedsCpp };
        let condition = self.condition(record);
        let constraint = AttrConstraint::with(
            description(record),
            syntax.unwrap_or(AttrSyntax::Full),
            move |ctx, attr| condition.may_hold(&Scope::of(ctx, Value::Attr(attr))),
        );
        let mut prop = Prop::new(name.to_owned(), constraint);
        prop.optional |= record.flag("isOptional");
        (self.with_default(prop, record, base), spelling)
    }

    /// An argument of class `Property`, as the attribute that the generic form has for it.
    pub(crate) fn property(&self, name: &str, record: Record<'_>) -> (Prop, Spelling) {
        let mut bases = record.chain("baseProperty");
        let base =
            bases.find(|base| !base.is("DefaultValuedProp") && !base.is("ConfinedProp")).unwrap_or(record);
        let Some((constraint, spelling)) = self.property_constraint(base) else {
            let mut prop = Prop::new(name.to_owned(), AttrConstraint::ANY).optional();
            prop.native = Some(Native::Unknown);
            return (prop, Spelling::NeedsCpp);
        };
        let native = match (base.name, constraint.syntax()) {
            (_, &AttrSyntax::Keyword(_, ty)) => Native::Enum(ty),
            ("UnitProp", _) => Native::Unit,
            ("BoolProp", _) => Native::Bool,
            ("I32Prop", _) => Native::Int(Type::I32),
            ("I64Prop", _) => Native::Int(Type::I64),
            ("StringProp", _) => Native::String,
            _ => Native::Unknown,
        };
        let mut prop = Prop::new(name.to_owned(), constraint);
        (prop.optional, prop.native) = (false, Some(native));
        (self.with_default(prop, record, base), spelling)
    }

    fn property_constraint(&self, base: Record<'_>) -> Option<(AttrConstraint, Spelling)> {
        if let Some(info) = base.record("enum").filter(|_| !base.flag("storeInCustomAttribute")) {
            let (cases, ty) = (enums::cases("", info)?, self.ctx.int_type(enums::width(info)));
            return Some(match base.text("mnemonic") {
                "" if info.flag("printBitEnumQuoted") => {
                    (AttrConstraint::keyword(cases, ty), Spelling::Declared)
                }
                "" => (AttrConstraint::keyword(cases.bare(), ty), Spelling::Declared),
                name => (AttrConstraint::keyword(cases.bare(), ty), Spelling::Named(name.into())),
            });
        }
        let constraint = match base.name {
            "UnitProp" => AttrConstraint::with("a unit attribute or a bool", AttrSyntax::Unit, |_, attr| {
                [Attr::UNIT, Attr::TRUE, Attr::FALSE].contains(&attr)
            }),
            "BoolProp" => AttrConstraint::BOOL,
            "I32Prop" => AttrConstraint::I32,
            "I64Prop" => AttrConstraint::I64,
            "StringProp" => AttrConstraint::STRING,
            _ => return None,
        };
        Some((constraint, Spelling::Declared))
    }

    fn attr_syntax(&self, record: Record<'_>, base: Record<'_>) -> Option<AttrSyntax> {
        if base.is("EnumAttrInfo") {
            let ty = self.ctx.int_type(enums::width(base));
            return Some(AttrSyntax::Keyword(Box::new(enums::cases("", base)?), ty));
        }
        let storage = record.text("storageType");
        if let Some(class) = self.classes.value(storage, "") {
            let is_enum = self.ctx.enum_id(class.name()).is_some();
            return Some(match class.has_printer {
                _ if is_enum => AttrSyntax::Enum(class.name().into()),
                true => AttrSyntax::Stripped(class.name().into()),
                false => AttrSyntax::Full,
            });
        }
        Some(match (plain_name(storage), record.record("valueType").map(|ty| self.built_type(ty))) {
            _ if base.name == "SymbolNameAttr" => AttrSyntax::SymbolName,
            ("UnitAttr", _) => AttrSyntax::Unit,
            ("DenseI32ArrayAttr", _) => AttrSyntax::Array(Type::I32),
            ("DenseI64ArrayAttr", _) => AttrSyntax::Array(Type::I64),
            (other, _) if other.starts_with("Dense") && other.ends_with("ArrayAttr") => return None,
            ("DictionaryAttr" | "TypeAttr", _) | (_, None) => AttrSyntax::Full,
            (_, Some(Some(ty))) => AttrSyntax::OfType(self.ctx.type_to_string(ty).into()),
            // A type that C++ could build would be left out.
            (_, Some(None)) if record.record("valueType")?.text("builderCall").is_empty() => AttrSyntax::Full,
            (_, Some(None)) => return None,
        })
    }

    /// If the default is not understood, an op that lacks the property stays without it, which means the same.
    fn with_default(&self, prop: Prop, record: Record<'_>, base: Record<'_>) -> Prop {
        let code = record.text("defaultValue");
        if code.is_empty() {
            return prop;
        }
        match self
            .default_value(code, &prop, record, base)
            .filter(|&value| prop.constraint.accepts(self.ctx, value))
        {
            Some(value) => prop.default(self.ctx.attr_to_string(value)),
            None => prop.optional(),
        }
    }

    fn default_value(&self, code: &str, prop: &Prop, record: Record<'_>, base: Record<'_>) -> Option<Attr> {
        if let AttrSyntax::Keyword(_, ty) = prop.constraint.syntax() {
            let value = enums::evaluate(code, base.record("enum").unwrap_or(base))?;
            return Some(self.ctx.i64_attr(*ty, value as i64));
        }
        if base.is("EnumAttr") {
            let id = self.ctx.enum_id(enums::as_attribute(base)?.0)?;
            let value = enums::evaluate(code, base.record("enum")?)?;
            return Some(self.ctx.intern_attr(AttrKind::Enum { id, value }));
        }
        let list = code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(str::trim);
        let text = match (prop.constraint.syntax(), list) {
            _ if matches!(code, "true" | "false") || code.starts_with('"') => code.into(),
            (AttrSyntax::Array(ty), Some(list)) => {
                let colon = if list.is_empty() { "" } else { ": " };
                format!("array<{}{colon}{list}>", self.ctx.type_to_string(*ty))
            }
            (_, Some("")) if plain_name(record.text("storageType")) == "ArrayAttr" => "[]".into(),
            (_, Some("")) if plain_name(record.text("storageType")) == "DenseBoolArrayAttr" => {
                "array<i1>".into()
            }
            (AttrSyntax::OfType(ty), None) if code.contains('.') => {
                format!("{} : {ty}", code.trim_end_matches('f'))
            }
            // C++ reads a leading zero as octal.
            (AttrSyntax::OfType(ty), None)
                if code == "0" || !code.starts_with('0') || code.starts_with("0x") =>
            {
                Some(format!("{code} : {ty}")).filter(|_| !ty.contains('f'))?
            }
            _ => return None,
        };
        self.ctx.parse_attr(&text).ok()
    }
}
