//! The classes and functions of the Python side that this side calls.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString};

use crate::instances::{NativeLeaf, blank};

/// A name in a module, which is imported on first use.
pub(crate) struct Link {
    module: &'static str,
    name: &'static str,
    object: PyOnceLock<Py<PyAny>>,
}

macro_rules! links {
    ($($module:literal { $($link:ident = $name:literal),* $(,)? })*) => {$($(
        pub(crate) static $link: Link =
            Link { module: $module, name: $name, object: PyOnceLock::new() };
    )*)*};
}

links! {
    "isopass.ir" {
        OPERATION = "Operation", OP_VIEW = "OpView", REGION = "Region", BLOCK = "Block",
        OP_RESULT = "OpResult", BLOCK_ARGUMENT = "BlockArgument",
        OPERANDS = "OpOperandList", RESULTS = "OpResultList", REGIONS = "RegionSequence",
        SUCCESSORS = "OpSuccessors", ARGUMENTS = "BlockArgumentList", WALK_RESULT = "WalkResult",
    }
    "isopass._registry" { CASTERS = "casters", VALUE_CASTERS = "value_casters", OP_CLASSES = "op_classes" }
    "isopass.ir._diagnostics" { CONCLUDE = "conclude" }
    "isopass.ir._tracebacks" { LOCATE = "locate" }
    "isopass.execution" { ACTION = "Action", OUTCOME = "Outcome", IS_INTERRUPTIBLE = "_is_interruptible" }
    "sys" { MODULES = "modules" }
}

impl Link {
    pub(crate) fn get<'a, 'py>(&'a self, py: Python<'py>) -> PyResult<&'a Bound<'py, PyAny>> {
        // Every way into Python code leads through here.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::finalization::protect_thread();
        if let Some(object) = self.object.get(py) {
            return Ok(object.bind(py));
        }
        // The import may come back here, so it is done outside the cell's lock.
        let object = py.import(self.module)?.getattr(self.name)?.unbind();
        Ok(self.object.get_or_init(py, || object).bind(py))
    }

    /// What this `_registry.Lookup` has for a key. Only a miss runs Python code.
    #[inline]
    pub(crate) fn look_up<'py>(&self, key: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
        let table = self.get(key.py())?;
        table.cast::<PyDict>()?.get_item(key)?.map_or_else(|| table.get_item(key), Ok)
    }

    /// An instance of this subclass of `T`, on which `__init__` has not run.
    #[inline]
    pub(crate) fn blank<'py, T: NativeLeaf>(&self, py: Python<'py>) -> PyResult<Bound<'py, T>> {
        blank(self.get(py)?)
    }
}
