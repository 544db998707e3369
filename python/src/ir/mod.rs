//! The base classes of `isopass.ir`.

pub(crate) mod atom;
mod attributes;
pub(crate) mod blobs;
pub(crate) mod block;
pub(crate) mod context;
mod create;
pub(crate) mod elements;
pub(crate) mod insertion;
pub(crate) mod items;
pub(crate) mod listeners;
mod locations;
mod op_definition;
pub(crate) mod operation;
pub(crate) mod print;
pub(crate) mod records;
pub(crate) mod scope;
mod structured;
mod types;
pub(crate) mod value;
mod walk;
