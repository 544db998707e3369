//! What the names of C++ classes stand for.

use std::collections::HashMap;
use std::sync::Arc;

use crate::records::{Record, Records};

/// The classes that ODS generates for the records of a file.
pub(crate) struct Classes {
    values: HashMap<String, Arc<DialectClass>>,
    ops: HashMap<String, String>,
}

/// A dialect's type or attribute.
#[derive(Debug)]
pub(crate) struct DialectClass {
    pub(crate) dialect: String,
    pub(crate) mnemonic: String,
    pub(crate) has_parameters: bool,
    /// It prints its own parameters, so a format that knows the class leaves out the name.
    pub(crate) has_printer: bool,
    /// If it is written `name<type>`, the method that gives that type.
    pub(crate) type_getter: Option<String>,
}

impl Classes {
    pub(crate) fn new(records: &Records) -> Self {
        let values = records.instances("AttrOrTypeDef").filter_map(|record| {
            Some((plain_name(record.text("cppType")).to_owned(), Arc::new(DialectClass::new(record)?)))
        });
        let ops = records.instances("Op").filter_map(|record| {
            let class = record.name.split_once('_').map_or(record.name, |(_, class)| class);
            let name = format!("{}.{}", record.record("opDialect")?.text("name"), record.text("opName"));
            Some((plain_name(&format!("{}::{class}", record.text("cppNamespace"))).to_owned(), name))
        });
        let module = ("ModuleOp".into(), "builtin.module".into());
        Self { values: values.collect(), ops: ops.chain([module]).collect() }
    }

    /// The type or attribute that `name` means inside `namespace`.
    pub(crate) fn value(&self, name: &str, namespace: &str) -> Option<&Arc<DialectClass>> {
        look_up(&self.values, name, namespace)
    }

    /// The full name of the op that `name` means inside `namespace`.
    pub(crate) fn op(&self, name: &str, namespace: &str) -> Option<&String> {
        look_up(&self.ops, name.trim(), namespace)
    }
}

pub(crate) fn look_up<'a, T>(table: &'a HashMap<String, T>, name: &str, namespace: &str) -> Option<&'a T> {
    let scopes = std::iter::successors(Some(plain_name(namespace)), |scope| Some(scope.rsplit_once("::")?.0));
    let mut inner = scopes.filter_map(|scope| table.get(&format!("{scope}::{name}")));
    inner.next().or_else(|| table.get(plain_name(name)))
}

/// A name without the namespaces of MLIR and LLVM, which ODS files may or may not write.
pub(crate) fn plain_name(name: &str) -> &str {
    let name = name.trim().trim_start_matches("::");
    name.strip_prefix("mlir::").or(name.strip_prefix("llvm::")).unwrap_or(name)
}

impl DialectClass {
    fn new(record: Record<'_>) -> Option<Self> {
        let (dialect, mnemonic) = (record.record("dialect")?.text("name"), record.text("mnemonic"));
        let format = record.dense_format();
        let is_wrapped =
            |name| [format!("`<`${name}`>`"), format!("`<`qualified(${name})`>`")].contains(&format);
        let parameters = record.parameters()?;
        let wrapped = match &parameters[..] {
            [only] if plain_name(only.cpp_type) == "Type" && is_wrapped(only.name) => Some(only.name),
            _ => None,
        };
        let type_getter = wrapped
            .and_then(|name| name.split_at_checked(1))
            .map(|(first, rest)| format!("get{}{rest}", first.to_uppercase()));
        (dialect != "builtin" && !mnemonic.is_empty()).then(|| Self {
            dialect: dialect.into(),
            mnemonic: mnemonic.into(),
            has_parameters: !parameters.is_empty(),
            has_printer: !format.is_empty() || record.flag("hasCustomAssemblyFormat"),
            type_getter,
        })
    }

    /// `dialect.mnemonic`
    pub(crate) fn name(&self) -> String {
        format!("{}.{}", self.dialect, self.mnemonic)
    }
}
