//! The custom directives that several of MLIR's dialects use. They belong to `builtin`, so every dialect has them.

mod attributes;
mod index_lists;
mod regions;
mod types;

use super::OpDirective;

pub(crate) fn all() -> impl Iterator<Item = OpDirective> {
    let families = [attributes::all, index_lists::all, regions::all, types::all];
    families.into_iter().flat_map(|family| family())
}
