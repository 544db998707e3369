//! Open interfaces: values that any crate defines, and attaches to the definition of an op, a type or an attribute.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::intern::OnceTable;

/// A Rust type whose values describe ops, types, attributes or dialects. [`interface!`](crate::interface) implements it.
///
/// Most are a struct of functions, or hold a `Box<dyn Trait>`.
pub trait Interface: Any + Send + Sync {
    /// Its place in every [`InterfaceTable`].
    fn index() -> &'static InterfaceIndex;
}

/// Makes a type an [`Interface`](crate::def::Interface).
///
/// ```
/// # use isopass_ir::{Context, MODULE, interface};
/// struct Cost(u32);
/// interface!(Cost);
///
/// let ctx = Context::new();
/// ctx.attach_interface(MODULE, Cost(3)).unwrap();
/// assert_eq!(ctx.find_op("builtin.module").unwrap().interface::<Cost>().unwrap().0, 3);
/// ```
#[macro_export]
macro_rules! interface {
    ($name:ty) => {
        impl $crate::def::Interface for $name {
            #[inline]
            fn index() -> &'static $crate::def::InterfaceIndex {
                static INDEX: $crate::def::InterfaceIndex = $crate::def::InterfaceIndex::new();
                &INDEX
            }
        }
    };
}

/// A number that an interface gets when it is first used. It is the same in all contexts, and nothing shows it.
#[derive(Default)]
pub struct InterfaceIndex(OnceLock<usize>);

impl InterfaceIndex {
    /// One that has no number yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    fn get(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        *self.0.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The interfaces of one definition, at most one of each type.
#[derive(Clone, Default)]
pub struct InterfaceTable(OnceTable<Arc<dyn Any + Send + Sync>, 8>);

impl InterfaceTable {
    /// The interface of this type.
    #[inline]
    pub fn get<I: Interface>(&self) -> Option<&I> {
        self.0.get(I::index().get())?.downcast_ref()
    }

    /// Adds an interface while other threads may read. It says `false`, and keeps the old one, if there is one.
    pub fn attach<I: Interface>(&self, value: I) -> bool {
        self.0.set(I::index().get(), Arc::new(value)).is_ok()
    }

    /// Adds an interface, in place of any of its type.
    pub fn insert<I: Interface>(&mut self, value: I) {
        self.0.replace(I::index().get(), Arc::new(value));
    }
}
