//! What a context knows of its dialects' types and attributes.

use std::marker::PhantomData;
use std::sync::OnceLock;

use hashbrown::HashSet;
use parking_lot::Mutex;

use super::format::Format;
use super::{Meaning, ParamDef, ParamKind, Record, StructuredDef};
use crate::builtin::Roles;
use crate::definition::info::hash_name;
use crate::definition::{
    AttrConstraint, AttrSyntax, Interface, InterfaceTable, RegisterError, TypeConstraint,
};
use crate::intern::Interner;
use crate::{Attr, AttrKind, Context, Param, Structured, Type, TypeKind};

/// A registered [`TypeDef`](super::TypeDef) or [`AttrDef`](super::AttrDef).
pub struct StructuredInfo {
    pub(crate) record: Record,
    pub(super) key: u64,
    pub(super) index: u32,
    /// Where the `.` behind the dialect's name is.
    dot: usize,
    /// Where the parameter is that names the type, or that is the attribute's own type.
    pub(crate) name_param: Option<usize>,
    pub(crate) own_type_param: Option<usize>,
    defaults: OnceLock<Box<[Param]>>,
    format: OnceLock<Result<Format, String>>,
}

impl StructuredInfo {
    /// Its name, such as `llvm.ptr`.
    pub fn name(&self) -> &str {
        &self.record.name
    }

    /// The name of its dialect.
    pub fn dialect_name(&self) -> &str {
        &self.record.name[..self.dot]
    }

    /// Its name within its dialect.
    pub fn mnemonic(&self) -> &str {
        &self.record.name[self.dot + 1..]
    }

    /// Its parameters.
    pub fn params(&self) -> &[ParamDef] {
        &self.record.params
    }

    /// Where builtin types admit it.
    pub fn roles(&self) -> Roles {
        self.record.roles
    }

    /// Its interfaces, to which any crate may add.
    #[inline]
    pub fn interfaces(&self) -> &InterfaceTable {
        &self.record.interfaces
    }

    /// The value that each parameter has when it is left out. One that must be given is absent here.
    pub fn defaults(&self, ctx: &Context) -> &[Param] {
        let default = |param: &ParamDef| param.default.as_ref().map_or(Param::Absent, |make| make(ctx));
        self.defaults.get_or_init(|| self.params().iter().map(default).collect())
    }

    /// What is wrong with its format, if anything is.
    pub fn format_problem(&self) -> Option<&str> {
        self.format().err()
    }

    pub(crate) fn format(&self) -> Result<&Format, &str> {
        self.format.get_or_init(|| Format::compile(&self.record)).as_ref().map_err(String::as_str)
    }

    pub(crate) fn sigil(&self) -> char {
        if self.record.is_type { '!' } else { '#' }
    }

    pub(super) fn param_meaning(&self, meaning: Meaning) -> Option<usize> {
        position_of(&self.record, meaning)
    }
}

fn position_of(record: &Record, meaning: Meaning) -> Option<usize> {
    record.params.iter().position(|param| param.meaning == meaning)
}

/// The definitions of types and attributes, by the hashes of their names.
pub(crate) struct StructuredTable {
    infos: boxcar::Vec<StructuredInfo>,
    /// Each holds an index into `infos`.
    by_key: OnceLock<Interner<u32>>,
    adding: Mutex<()>,
}

impl StructuredTable {
    pub(crate) fn new() -> Self {
        Self { infos: boxcar::Vec::new(), by_key: OnceLock::new(), adding: Mutex::new(()) }
    }

    /// Says why a dialect cannot add these definitions.
    fn check(&self, dialect: &str, records: &[Record]) -> Result<(), String> {
        let mut names = HashSet::new();
        for record in records {
            let mnemonic = record.name.strip_prefix(dialect).and_then(|rest| rest.strip_prefix('.'));
            let misplaced = |param: &&ParamDef| match (param.meaning, &param.kind) {
                (Meaning::Plain, _) => false,
                (Meaning::TypeName, ParamKind::String) => param.is_list || !record.is_type,
                (Meaning::OwnType, ParamKind::Type(_))
                | (Meaning::RecursionId, ParamKind::Attr(_))
                | (Meaning::MarksSelfReference, ParamKind::Bool) => param.is_list || record.is_type,
                _ => true,
            };
            let problem = if mnemonic.is_none_or(str::is_empty) {
                format!("does not start with '{dialect}.'")
            } else if !names.insert((&record.name, record.is_type))
                || self.find(hash_name(record.name.as_bytes()), record.is_type).is_some()
            {
                "is registered already".into()
            } else if let Some(param) = record.params.iter().find(misplaced) {
                format!("gives '{}' a meaning that does not fit its kind", param.name)
            } else {
                continue;
            };
            let what = if record.is_type { "type" } else { "attribute" };
            return Err(format!("the {what} '{}' {problem}", record.name));
        }
        Ok(())
    }

    /// Adds all the definitions, or none.
    pub(crate) fn add(&self, dialect: &str, records: Vec<Record>) -> Result<(), RegisterError> {
        let _alone = self.adding.lock();
        self.check(dialect, &records).map_err(RegisterError)?;
        for record in records {
            let key = hash_name(record.name.as_bytes());
            let index = self.infos.push_with(|index| StructuredInfo {
                key,
                index: index as u32,
                dot: dialect.len(),
                name_param: position_of(&record, Meaning::TypeName),
                own_type_param: position_of(&record, Meaning::OwnType),
                record,
                defaults: OnceLock::new(),
                format: OnceLock::new(),
            });
            self.by_key.get_or_init(Interner::new).insert(key, index as u32, |a, b| a == b);
        }
        Ok(())
    }

    #[inline]
    fn find(&self, key: u64, is_type: bool) -> Option<&StructuredInfo> {
        let info = |index: &u32| &self.infos[*index as usize];
        let matches = |index: &u32| info(index).key == key && info(index).record.is_type == is_type;
        self.by_key.get()?.find(key, matches).map(|(_, index)| info(index))
    }
}

/// The definitions of types and attributes.
impl Context {
    /// Adds a type or an attribute, whether or not its dialect is registered.
    pub fn define<Of>(&self, def: StructuredDef<Of>) -> Result<(), RegisterError> {
        let dialect = def.record.name.split('.').next().unwrap_or_default().to_owned();
        self.load_dialect(dialect.as_bytes());
        self.registry().structured.add(&dialect, vec![def.record])
    }

    /// The definition of the types `!name`.
    pub fn find_type_def(&self, name: impl AsRef<[u8]>) -> Option<&StructuredInfo> {
        self.find_structured(name.as_ref(), true)
    }

    /// The definition of the attributes `#name`.
    pub fn find_attr_def(&self, name: impl AsRef<[u8]>) -> Option<&StructuredInfo> {
        self.find_structured(name.as_ref(), false)
    }

    /// The definitions of a dialect's types and attributes, in the order of their registration.
    pub fn structured_defs<'c>(&'c self, dialect: &'c str) -> impl Iterator<Item = &'c StructuredInfo> {
        self.load_dialect(dialect.as_bytes());
        let infos = self.registry().structured.infos.iter().map(|(_, info)| info);
        infos.filter(move |info| info.dialect_name() == dialect)
    }

    /// The definition of a structured type or attribute.
    #[inline]
    pub fn definition_of(&self, value: &Structured) -> &StructuredInfo {
        &self.registry().structured.infos[value.definition as usize]
    }

    /// The interface `I` of a type, if its definition has it.
    #[inline]
    pub fn type_interface<I: Interface>(&self, ty: Type) -> Option<&I> {
        self.definition_of(self.as_structured_type(ty)?).interfaces().get()
    }

    /// The interface `I` of an attribute, if its definition has it.
    #[inline]
    pub fn attr_interface<I: Interface>(&self, attr: Attr) -> Option<&I> {
        self.definition_of(self.as_structured_attr(attr)?).interfaces().get()
    }

    /// The parameters of a type that has a definition.
    #[inline]
    pub fn as_structured_type(&self, ty: Type) -> Option<&Structured> {
        if ty.is_constant() {
            return None;
        }
        match self.type_kind(ty) {
            TypeKind::Structured(structured) => Some(structured),
            _ => None,
        }
    }

    /// The parameters of an attribute that has a definition.
    #[inline]
    pub fn as_structured_attr(&self, attr: Attr) -> Option<&Structured> {
        match self.attr_kind(attr) {
            AttrKind::Structured(structured) => Some(structured),
            _ => None,
        }
    }

    pub(crate) fn find_structured(&self, name: &[u8], is_type: bool) -> Option<&StructuredInfo> {
        self.find_by_key(hash_name(name), name, is_type).filter(|info| info.name().as_bytes() == name)
    }

    #[inline]
    fn find_by_key(&self, key: u64, name: &[u8], is_type: bool) -> Option<&StructuredInfo> {
        let table = &self.registry().structured;
        table.find(key, is_type).or_else(|| self.load_dialect_of(name).then(|| table.find(key, is_type))?)
    }
}

/// The name of a definition, hashed when the program is compiled.
#[derive(Clone, Copy, Debug)]
pub struct StructuredKey<Of> {
    name: &'static str,
    hash: u64,
    of: PhantomData<Of>,
}

/// The name of a [`TypeDef`](super::TypeDef).
pub type TypeKey = StructuredKey<Type>;

/// The name of an [`AttrDef`](super::AttrDef).
pub type AttrKey = StructuredKey<Attr>;

impl<Of> StructuredKey<Of> {
    /// The key of a name such as `llvm.ptr`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, hash: hash_name(name.as_bytes()), of: PhantomData }
    }

    /// The name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    fn own_params<'c>(&self, value: &'c Structured) -> Option<&'c [Param]> {
        (value.key == self.hash).then(|| value.params())
    }

    #[cold]
    fn unregistered(&self) -> String {
        format!("'{}' is not registered", self.name)
    }
}

impl StructuredKey<Type> {
    /// The definition, if it is registered.
    #[inline]
    pub fn definition(self, ctx: &Context) -> Option<&StructuredInfo> {
        ctx.find_by_key(self.hash, self.name.as_bytes(), true)
    }

    /// The parameters of a type, if it has this name.
    #[inline]
    pub fn params_of(self, ctx: &Context, ty: Type) -> Option<&[Param]> {
        self.own_params(ctx.as_structured_type(ty)?)
    }

    /// The type with these parameters, as [`Context::structured_type`] makes it.
    pub fn get(self, ctx: &Context, params: Vec<Param>) -> Result<Type, String> {
        ctx.structured_type(self.definition(ctx).ok_or_else(|| self.unregistered())?, params)
    }

    /// The types of this name. A format leaves the name out.
    pub fn constraint(self) -> TypeConstraint {
        let has_name = move |ctx: &Context, ty| self.params_of(ctx, ty).is_some();
        TypeConstraint::with(format!("a !{}", self.name), has_name).stripped(self.name)
    }
}

impl StructuredKey<Attr> {
    /// The definition, if it is registered.
    #[inline]
    pub fn definition(self, ctx: &Context) -> Option<&StructuredInfo> {
        ctx.find_by_key(self.hash, self.name.as_bytes(), false)
    }

    /// The parameters of an attribute, if it has this name.
    #[inline]
    pub fn params_of(self, ctx: &Context, attr: Attr) -> Option<&[Param]> {
        self.own_params(ctx.as_structured_attr(attr)?)
    }

    /// The attribute with these parameters, as [`Context::structured_attr`] makes it.
    pub fn get(self, ctx: &Context, params: Vec<Param>) -> Result<Attr, String> {
        ctx.structured_attr(self.definition(ctx).ok_or_else(|| self.unregistered())?, params)
    }

    /// The attributes of this name. A format leaves the name out.
    pub fn constraint(self) -> AttrConstraint {
        let has_name = move |ctx: &Context, attr| self.params_of(ctx, attr).is_some();
        AttrConstraint::with(format!("a #{}", self.name), AttrSyntax::Stripped(self.name.into()), has_name)
    }
}
