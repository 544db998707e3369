//! `isopass._core`: the primitives under the Python package.
//!
//! The public classes are written in Python, on the base classes here. What a program calls for every op is here
//! under its public name. `store` decides who may touch IR, `ir` reads and edits it, and `run` runs the runtime.

mod commands;
mod error;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod finalization;
mod instances;
mod ir;
mod links;
mod run;
mod store;

#[global_allocator]
static ALLOCATOR: isopass::opt::Allocator = isopass::opt::Allocator;

#[pyo3::pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use crate::commands::{opt_main, prof_main};
    #[pymodule_export]
    use crate::ir::{
        atom::Atom,
        blobs::Blob,
        block::{Block, OperationIterator},
        context::Context,
        elements::Elements,
        insertion::Point,
        items::Items,
        listeners::Watch,
        operation::{Op, create_operation},
        records::{enum_record, op_records},
        scope::{current, enter, leave, location, use_tracebacks},
        value::Value,
    };
    #[pymodule_export]
    use crate::run::{
        conversion::apply_conversion,
        hooks::Hook,
        parsing::parse,
        patterns::apply_patterns,
        pipeline::{Pipeline, pass_names},
        profile::{Recording, compare, page, report},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const BYTECODE_VERSION: u64 = isopass::bytecode::NEWEST_VERSION;
}
