//! `TypeDef` and `AttrDef` records.
//!
//! One gets a definition only if all of its syntax is declared. Any other stays text, which always reads back.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use isopass_ir::def::{
    AttrConstraint, AttrDef, AttrSyntax, ParamDef, ParamKind, Roles, StructuredDef, TypeConstraint, TypeDef,
};
use isopass_ir::{AttrKind, Context, Ident, Param, Type, TypeKind, TypeOrAttr};

use crate::classes::plain_name;
use crate::cpp::{self, Class, Value};
use crate::records::{Parameter, Record, Records};
use crate::{LoadError, Loader, enums};

/// Bounds the recursion over classes that hold each other.
const MOST_LEVELS: usize = 64;

/// C++ may print a value through an alias, and so share it exponentially often. One that holds more of the
/// dialects' types and attributes than this when written out gets an alias here too.
const MOST_INLINE_VALUES: usize = 64;

impl Loader<'_> {
    /// Defines the file's types and attributes that the context does not have.
    pub(crate) fn define_types_and_attrs(&self, records: &Records) -> Result<(), LoadError> {
        let reader = Reader::new(self, records);
        for record in records.instances("AttrOrTypeDef") {
            let Some(name) = full_name(record).filter(|name| !reader.is_known(record, name)) else {
                continue;
            };
            if record.is("TypeDef") {
                reader
                    .definition(record, TypeDef::new(name), 0)
                    .map_or(Ok(()), |def| self.ctx.define(def))?;
            } else {
                reader
                    .definition(record, AttrDef::new(name), 0)
                    .map_or(Ok(()), |def| self.ctx.define(def))?;
            }
        }
        Ok(())
    }
}

fn full_name(record: Record<'_>) -> Option<String> {
    let (dialect, mnemonic) = (record.record("dialect")?.text("name"), record.text("mnemonic"));
    (dialect != "builtin" && !mnemonic.is_empty()).then(|| format!("{dialect}.{mnemonic}"))
}

struct Reader<'a> {
    loader: &'a Loader<'a>,
    /// The records of types, attributes, their interfaces and enumerations, by the plain names of their classes.
    classes: HashMap<String, Record<'a>>,
    /// Whether a record gets a definition. One that is being read is taken to.
    is_declared: RefCell<HashMap<String, bool>>,
}

impl<'a> Reader<'a> {
    fn new(loader: &'a Loader<'a>, records: &'a Records) -> Self {
        let named = |record: Record<'a>, name| {
            (format!("{}::{}", record.text("cppNamespace"), record.text(name)), record)
        };
        let interfaces = records.instances("AttrInterface").chain(records.instances("TypeInterface"));
        let classes =
            (records.instances("AttrOrTypeDef").map(|record| (record.text("cppType").to_owned(), record)))
                .chain(records.instances("EnumInfo").map(|record| named(record, "className")))
                .chain(interfaces.map(|record| named(record, "cppInterfaceName")))
                .map(|(name, record)| (plain_name(&name).to_owned(), record));
        Self { loader, classes: classes.collect(), is_declared: RefCell::default() }
    }

    fn is_known(&self, record: Record<'_>, name: &str) -> bool {
        let ctx = self.loader.ctx;
        match record.is("TypeDef") {
            true => ctx.find_type_def(name).is_some(),
            false => ctx.find_attr_def(name).is_some() || ctx.enum_id(name).is_some(),
        }
    }

    fn definition<Of>(
        &self,
        record: Record<'_>,
        mut def: StructuredDef<Of>,
        level: usize,
    ) -> Option<StructuredDef<Of>> {
        let (format, parameters) = (record.text("assemblyFormat"), record.parameters()?);
        let has_interface = |name: &str| {
            let traits = record.list("traits").unwrap_or_default();
            traits.iter().any(|known| known.text("cppInterfaceName") == name)
        };
        let own_type = |parameter: &Parameter<'_>| parameter.is("AttributeSelfTypeParameter");
        let hides_its_type = has_interface("TypedAttr") && !parameters.iter().any(own_type);
        if record.flag("hasCustomAssemblyFormat")
            || hides_its_type
            || format.is_empty() != parameters.iter().all(own_type)
        {
            return None;
        }
        let namespace = record.record("dialect")?.text("cppNamespace");
        for parameter in &parameters {
            def = def.param(match own_type(parameter) && record.is("AttrDef") {
                true => {
                    ParamDef::new(parameter.name.to_owned(), ParamKind::Type(TypeConstraint::ANY)).own_type()
                }
                false => self.param(parameter, namespace, level)?,
            });
        }
        // C++ may attach the interfaces of element types from outside, so every type gets them.
        let layout =
            if has_interface("MemRefLayoutAttrInterface") { Roles::MEMREF_LAYOUT } else { Roles::empty() };
        let (stem, has_alias) = (record.text("mnemonic").to_owned(), record.flag("genMnemonicAlias"));
        let def = def
            .format(format.to_owned())
            .roles(Roles::MEMREF_ELEMENT | Roles::VECTOR_ELEMENT | layout)
            .alias_with(move |ctx, params| (has_alias || is_large(ctx, params)).then(|| stem.clone().into()));
        def.format_problem().is_none().then_some(def)
    }

    fn param(&self, parameter: &Parameter<'_>, namespace: &str, level: usize) -> Option<ParamDef> {
        let has_cpp_syntax = !parameter.text("parser").is_empty() || !parameter.text("printer").is_empty();
        if has_cpp_syntax && !parameter.is("StringRefParameter") && !parameter.is("EnumParameter") {
            return None;
        }
        let whole = plain_name(parameter.cpp_type);
        let (listed, optional) = (argument_of("ArrayRef", whole), argument_of("std::optional", whole));
        let element = listed.or(optional).unwrap_or(whole);
        let kind = match integer_range(element) {
            Some(range) => ParamKind::Int(range),
            None if element == "bool" => ParamKind::Bool,
            None if parameter.is("StringRefParameter") => ParamKind::String,
            None => self.kind_of_class(element, namespace, parameter.is("EnumParameter"), level)?,
        };
        let param = ParamDef::new(parameter.name.to_owned(), kind);
        let param = if listed.is_some() { param.list() } else { param };

        if parameter.text("defaultValue").is_empty() {
            return Some(param);
        }
        // If the default is not understood, a value that lacks the parameter stays without it, which means the same.
        let default = default_value(parameter, &param, self.class(element, namespace));
        Some(param.default(default.filter(|_| optional.is_none()).unwrap_or(Param::Absent)))
    }

    fn class(&self, name: &str, namespace: &str) -> Option<Record<'a>> {
        crate::classes::look_up(&self.classes, name, namespace).copied()
    }

    fn kind_of_class(&self, name: &str, namespace: &str, is_bare: bool, level: usize) -> Option<ParamKind> {
        let Some(class) = self.class(name, namespace) else { return builtin_kind(self.loader.ctx, name) };
        if class.is("EnumInfo") {
            let cases = enums::cases("", class)?;
            let is_quoted = !is_bare && class.flag("printBitEnumQuoted");
            return Some(ParamKind::Enum(Box::new(if is_quoted { cases } else { cases.bare() })));
        }
        if !class.is("AttrOrTypeDef") {
            let is_type = class.is("TypeInterface");
            return Some(if is_type {
                ParamKind::Type(TypeConstraint::ANY)
            } else {
                ParamKind::Attr(AttrConstraint::ANY)
            });
        }
        let Some(known) = self.loader.classes.value(name, namespace) else {
            return builtin_kind(self.loader.ctx, name);
        };
        // Where its name is left out, only a definition tells where the text of a value ends.
        if known.has_printer && !self.is_declared(class, level) {
            return None;
        }
        let (full_name, wanted) = (known.name(), Class::Dialect(known.clone()));
        Some(if class.is("TypeDef") {
            let set = type_set(format!("a !{full_name}"), wanted);
            ParamKind::Type(if known.has_printer { set.stripped(full_name) } else { set })
        } else {
            let syntax = match known.has_printer {
                _ if self.loader.ctx.enum_id(&full_name).is_some() => {
                    AttrSyntax::Enum(full_name.clone().into())
                }
                true => AttrSyntax::Stripped(full_name.clone().into()),
                false => AttrSyntax::Full,
            };
            ParamKind::Attr(attr_set(format!("a #{full_name}"), syntax, wanted))
        })
    }

    fn is_declared(&self, record: Record<'_>, level: usize) -> bool {
        if let Some(&known) = self.is_declared.borrow().get(record.name) {
            return known;
        }
        self.is_declared.borrow_mut().insert(record.name.into(), true);
        let is_declared = full_name(record).is_some_and(|name| {
            self.is_known(record, &name)
                || (level < MOST_LEVELS && self.definition(record, AttrDef::new(name), level + 1).is_some())
        });
        self.is_declared.borrow_mut().insert(record.name.into(), is_declared);
        is_declared
    }
}

fn default_value(parameter: &Parameter<'_>, param: &ParamDef, class: Option<Record<'_>>) -> Option<Param> {
    let code = parameter.text("defaultValue");
    let is_blank = code == "{}" || code.strip_suffix("()") == Some(parameter.text("cppStorageType"));
    match param.kind() {
        kind if param.is_list() => is_blank.then(|| kind.list_of(&[])),
        ParamKind::Bool => Some(Param::Bool(!is_blank && code.parse().ok()?)),
        ParamKind::Int(_) | ParamKind::Enum(_) if is_blank => Some(Param::Int(0)),
        // C++ reads a leading zero as octal.
        ParamKind::Int(_) if code == "0" || !code.starts_with('0') => code.parse().ok().map(Param::Int),
        ParamKind::Enum(_) => enums::evaluate(code, class?).map(Param::from),
        ParamKind::String => (code == "\"\"").then_some(Param::String(Ident::EMPTY)),
        _ => None,
    }
}

/// The `T` of `template<T>`.
fn argument_of<'t>(template: &str, name: &'t str) -> Option<&'t str> {
    Some(plain_name(name.strip_prefix(template)?.strip_prefix('<')?.strip_suffix('>')?))
}

fn integer_range(name: &str) -> Option<RangeInclusive<i128>> {
    Some(match name.trim_start_matches("std::") {
        "int16_t" => i16::MIN.into()..=i16::MAX.into(),
        "int" | "int32_t" => i32::MIN.into()..=i32::MAX.into(),
        "int64_t" => i64::MIN.into()..=i64::MAX.into(),
        "uint16_t" => 0..=u16::MAX.into(),
        "unsigned" | "unsigned int" | "uint32_t" => 0..=u32::MAX.into(),
        "uint64_t" | "size_t" => 0..=u64::MAX.into(),
        _ => return None,
    })
}

/// The kind for one of MLIR's own classes.
fn builtin_kind(ctx: &Context, name: &str) -> Option<ParamKind> {
    let (description, class) = (format!("of the class {name}"), Class::Named(name.into()));
    let syntax = match name {
        _ if cpp::is_builtin_type(name) => return Some(ParamKind::Type(type_set(description, class))),
        "DenseI32ArrayAttr" => AttrSyntax::Array(Type::I32),
        "DenseI64ArrayAttr" => AttrSyntax::Array(Type::I64),
        // These too are written as bare lists.
        _ if name.starts_with("Dense") && name.ends_with("ArrayAttr") => return None,
        "DistinctAttr" | "FusedLoc" => AttrSyntax::Full,
        _ => cpp::is_builtin_attr(ctx, name).then_some(AttrSyntax::Full)?,
    };
    Some(ParamKind::Attr(attr_set(description, syntax, class)))
}

fn type_set(description: String, class: Class) -> TypeConstraint {
    TypeConstraint::with(description, move |ctx, ty| cpp::is_a(ctx, &Value::Type(ty), &class) != Some(false))
}

fn attr_set(description: String, syntax: AttrSyntax, class: Class) -> AttrConstraint {
    AttrConstraint::with(description, syntax, move |ctx, attr| {
        cpp::is_a(ctx, &Value::Attr(attr), &class) != Some(false)
    })
}

/// What such a value refers to is printed through aliases.
fn is_text(ctx: &Context, value: TypeOrAttr) -> bool {
    match value {
        TypeOrAttr::Type(ty) => matches!(ctx.type_kind(ty), TypeKind::Opaque(_)),
        TypeOrAttr::Attr(attr) => matches!(ctx.attr_kind(attr), AttrKind::Opaque { .. }),
    }
}

/// Whether parameters hold too many structured values when written out.
fn is_large(ctx: &Context, params: &[Param]) -> bool {
    let types = params.iter().flat_map(Param::types).copied().map(TypeOrAttr::Type);
    let attrs = params.iter().flat_map(Param::attrs).copied().map(TypeOrAttr::Attr);
    let (mut pending, mut values): (Vec<_>, _) = (types.chain(attrs).collect(), 0);
    while let Some(part) = pending.pop() {
        let structured = match part {
            TypeOrAttr::Type(ty) => ctx.as_structured_type(ty),
            // A location has an alias.
            TypeOrAttr::Attr(attr) if ctx.as_loc(attr).is_some() => continue,
            TypeOrAttr::Attr(attr) => ctx.as_structured_attr(attr),
        };
        values += usize::from(structured.is_some());
        if values > MOST_INLINE_VALUES {
            return true;
        }
        if !structured.is_some_and(|value| value.has_alias()) && !is_text(ctx, part) {
            ctx.for_each_part(part, |inner| pending.push(inner));
        }
    }
    false
}
