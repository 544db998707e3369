//! What a context knows of dialects.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::info::hash_name;
use super::structured::StructuredTable;
use super::{Dialect, EnumDef, EnumId, Interface, OpInfo, OpName, Text};
use crate::Context;
use crate::forward::{self, Forward, Held};
use crate::intern::Interner;

pub(crate) struct Registry {
    dialects: boxcar::Vec<Dialect>,
    enums: boxcar::Vec<EnumDef>,
    /// A name that was met before its dialect came has two entries, and its older ops stay unregistered.
    pub(super) ops: Interner<OpInfo>,
    pub(super) structured: StructuredTable,
    registering: Mutex<()>,
    lazy: boxcar::Vec<LazyDialect>,
    pub(super) has_met_unknown_ops: AtomicBool,
}

/// A dialect that is built when it is first named.
struct LazyDialect {
    name: &'static str,
    build: fn() -> Dialect,
    /// Whoever names the dialect waits here until all of it is registered.
    loaded: OnceLock<()>,
}

impl Forward for forward::Registry {
    type Type = Registry;
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            dialects: boxcar::Vec::new(),
            enums: boxcar::Vec::new(),
            ops: Interner::new(),
            structured: StructuredTable::new(),
            registering: Mutex::new(()),
            lazy: boxcar::Vec::new(),
            has_met_unknown_ops: AtomicBool::new(false),
        }
    }
}

impl Registry {
    pub(super) fn add(&self, info: OpInfo) -> OpName {
        let same = |a: &OpInfo, b: &OpInfo| a.key == b.key && a.bytes == b.bytes;
        let index = self.ops.insert(hash_name(&info.bytes), info, same);
        *self.ops.get(index).id.get_or_init(|| OpName(index))
    }
}

/// Why a dialect was refused.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RegisterError(pub(super) String);

impl fmt::Display for RegisterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RegisterError {}

/// Dialects.
impl Context {
    /// Adds a dialect. If it is there already, this adds the new ops and enumerations to it.
    pub fn register(&self, dialect: Dialect) -> Result<(), RegisterError> {
        self.load_dialect(dialect.name.as_bytes());
        self.register_now(dialect)
    }

    /// Adds a dialect that is built only when something names it, so that start-up does not pay for it.
    ///
    /// Its canonicalization patterns must be rooted at its own ops: which patterns an op has must not depend on
    /// what has been named so far.
    ///
    /// # Errors
    /// If the context has a dialect of this name.
    ///
    /// # Panics
    /// When the dialect is built, if it has another name or [`Self::register`] would refuse it.
    pub fn register_lazily(&self, name: &'static str, build: fn() -> Dialect) -> Result<(), RegisterError> {
        if self.has_dialect(name) {
            return Err(RegisterError(format!("the dialect '{name}' is registered already")));
        }
        let registry = self.registry();
        registry.lazy.push(LazyDialect { name, build, loaded: OnceLock::new() });
        // A name that is known as unregistered would be found again without a look at its dialect.
        if registry.has_met_unknown_ops.load(Ordering::Relaxed) {
            self.load_dialect(name.as_bytes());
        }
        Ok(())
    }

    /// Gives a registered op an interface that its dialect does not know.
    ///
    /// # Errors
    /// If there is no such op, or it has an interface of this type.
    pub fn attach_interface(
        &self,
        op: impl Into<Text>,
        interface: impl Interface,
    ) -> Result<(), RegisterError> {
        let name = op.into();
        let problem = match self.find_op(&*name).and_then(|info| info.def.as_ref()) {
            None => "is not registered",
            Some(def) if def.interfaces.attach(interface) => return Ok(()),
            Some(_) => "has this interface already",
        };
        Err(RegisterError(format!("the op '{name}' {problem}")))
    }

    /// Builds the lazy dialect of this name, unless that is done. It says whether there is one.
    pub(crate) fn load_dialect(&self, name: &[u8]) -> bool {
        let Some(lazy) = self.lazy_dialects().find(|lazy| lazy.name.as_bytes() == name) else { return false };
        lazy.loaded.get_or_init(|| {
            let dialect = (lazy.build)();
            assert_eq!(dialect.name, lazy.name, "a lazy dialect has the name that it was registered under");
            self.register_now(dialect).unwrap_or_else(|error| panic!("a lazy dialect is faulty: {error}"));
        });
        true
    }

    /// Like [`Self::load_dialect`], for the dialect of a name such as `arith.addi`.
    #[cold]
    pub(crate) fn load_dialect_of(&self, name: &[u8]) -> bool {
        memchr::memchr(b'.', name).is_some_and(|dot| self.load_dialect(&name[..dot]))
    }

    fn register_now(&self, mut dialect: Dialect) -> Result<(), RegisterError> {
        let registry = self.registry();
        let _alone = registry.registering.lock();
        let mut hashes = hashbrown::HashSet::with_capacity(dialect.ops.len());
        for def in &dialect.ops {
            let hash = hash_name(def.name.as_bytes());
            let problem = if !def.name.strip_prefix(&*dialect.name).is_some_and(|rest| rest.starts_with('.'))
            {
                format!("does not start with '{}.'", dialect.name)
            } else if !hashes.insert(hash) || registry.ops.find(hash, |known| known.key == hash).is_some() {
                "is registered already".into()
            } else if def.operands.len().max(def.results.len()).max(def.props.len() + 2) > 64 {
                "has more than 64 groups of operands or results, or 62 properties".into()
            } else {
                continue;
            };
            return Err(RegisterError(format!("the op '{}' {problem}", def.name)));
        }
        registry.structured.add(&dialect.name, std::mem::take(&mut dialect.structured))?;
        std::mem::take(&mut dialect.enums).into_iter().for_each(|def| _ = registry.enums.push(def));
        for def in &mut dialect.ops {
            dialect.lent_patterns.append(&mut def.lent_patterns);
        }
        let ops = std::mem::take(&mut dialect.ops).into_iter();
        dialect.registered = ops.map(|def| registry.add(OpInfo::registered(def))).collect();
        registry.dialects.push(dialect);
        Ok(())
    }

    /// The registered dialect of this name.
    pub fn dialect(&self, name: impl AsRef<[u8]>) -> Option<&Dialect> {
        self.load_dialect(name.as_ref());
        self.dialect_parts().find(|dialect| dialect.name.as_bytes() == name.as_ref())
    }

    /// Whether a dialect of this name is registered. Asking does not build it.
    pub fn has_dialect(&self, name: impl AsRef<[u8]>) -> bool {
        self.all_dialect_names().any(|known| known.as_bytes() == name.as_ref())
    }

    /// The names of the registered dialects, sorted.
    pub fn dialect_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.all_dialect_names().collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The registered ops, by the name of their dialect and then in the order of their registration. This builds
    /// every lazy dialect.
    pub fn registered_ops(&self) -> impl Iterator<Item = &OpInfo> {
        self.dialect_names().into_iter().flat_map(|dialect| self.ops_of_dialect(dialect))
    }

    /// The ops of one dialect, in the order of their registration.
    pub fn ops_of_dialect<'c>(&'c self, dialect: &str) -> impl Iterator<Item = &'c OpInfo> {
        let parts = self.parts_of_dialect(dialect.as_bytes());
        parts.flat_map(|part| &part.registered).map(|&name| self.op_info(name))
    }

    /// The registered enumeration of this name, such as `arith.fastmath`.
    pub fn enum_id(&self, name: impl AsRef<[u8]>) -> Option<EnumId> {
        self.load_dialect_of(name.as_ref());
        let mut enums = self.registry().enums.iter();
        enums.find(|(_, def)| def.name.as_bytes() == name.as_ref()).map(|(index, _)| EnumId(index as u32))
    }

    /// The cases of a registered enumeration.
    pub fn enum_def(&self, id: EnumId) -> &EnumDef {
        &self.registry().enums[id.0 as usize]
    }

    /// The directive with this name and such arguments, of a dialect or else of `builtin`.
    pub(super) fn op_directive(
        &self,
        dialect: &str,
        name: &str,
        arguments: &[super::format::Sort],
    ) -> Option<Held<forward::Directive>> {
        let parts = self.parts_of_dialect(dialect.as_bytes()).chain(self.parts_of_dialect(b"builtin"));
        let mut directives = parts.flat_map(|part| &part.op_directives);
        let (_, directive) = directives.find(|(signature, _)| signature.fits(name, arguments))?;
        Some(directive.clone())
    }

    pub(super) fn dialect_place(&self, name: &str) -> Option<usize> {
        self.load_dialect(name.as_bytes());
        self.registry().dialects.iter().find(|(_, dialect)| dialect.name == name).map(|(place, _)| place)
    }

    #[inline]
    pub(super) fn dialect_at(&self, place: usize) -> Option<&Dialect> {
        self.registry().dialects.get(place)
    }

    /// Each registration under this name.
    pub(super) fn parts_of_dialect<'c>(&'c self, name: &[u8]) -> impl Iterator<Item = &'c Dialect> {
        self.load_dialect(name);
        self.dialect_parts().filter(move |part| part.name.as_bytes() == name)
    }

    fn lazy_dialects(&self) -> impl Iterator<Item = &LazyDialect> {
        self.registry().lazy.iter().map(|(_, lazy)| lazy)
    }

    fn all_dialect_names(&self) -> impl Iterator<Item = &str> {
        self.dialect_parts().map(Dialect::name).chain(self.lazy_dialects().map(|lazy| -> &str { lazy.name }))
    }

    pub(crate) fn dialect_parts(&self) -> impl Iterator<Item = &Dialect> {
        self.registry().dialects.iter().map(|(_, dialect)| dialect)
    }
}
