//! The hooks of a definition that describe one op in a body.

use std::sync::Arc;

use super::{Body, Branch, Effect, Op, OpSpec, RegionBranch};
use crate::TypeList;
use crate::definition::{OpDef, OpInfo, Traits};
use crate::forward::{self, Forward};

impl Forward for forward::EffectsHook {
    type Type = Arc<dyn Fn(&Body, Op, &mut dyn FnMut(Effect)) + Send + Sync>;
}

impl Forward for forward::ResultsHook {
    type Type = Arc<dyn Fn(&Body, &OpSpec) -> Option<TypeList> + Send + Sync>;
}

impl Forward for forward::SpeculationHook {
    type Type = Arc<dyn Fn(&Body, Op) -> bool + Send + Sync>;
}

impl Forward for forward::Branch {
    type Type = Arc<dyn Branch>;
}

impl Forward for forward::RegionBranch {
    type Type = Arc<dyn RegionBranch>;
}

impl OpDef {
    /// Has each op asked for its further effects, where they depend on its types or properties.
    #[must_use]
    pub fn effects_by(
        mut self,
        list: impl Fn(&Body, Op, &mut dyn FnMut(Effect)) + Send + Sync + 'static,
    ) -> Self {
        self.effects_by = Some(Arc::new(list));
        self.effects.get_or_insert_default();
        self
    }

    /// Gives all result types from the operands and properties, where no type rule can. Formats and builders may
    /// then leave them out, and the verifier compares them. The hook also gets parts that are not verified.
    #[must_use]
    pub fn infer_results(
        mut self,
        infer: impl Fn(&Body, &OpSpec) -> Option<TypeList> + Send + Sync + 'static,
    ) -> Self {
        self.infer_results = Some(Arc::new(infer));
        self
    }

    /// Says that the op is speculatable when the test holds.
    #[must_use]
    pub fn speculatable_if(mut self, test: impl Fn(&Body, Op) -> bool + Send + Sync + 'static) -> Self {
        self.speculatable_if = Some(Arc::new(test));
        self
    }

    /// Describes how the op branches to its successors.
    #[must_use]
    pub fn branch(mut self, branch: impl Branch + 'static) -> Self {
        self.branch = Some(Arc::new(branch));
        self
    }

    /// Describes how the op runs its regions.
    #[must_use]
    pub fn region_branch(mut self, branch: impl RegionBranch + 'static) -> Self {
        self.region_branch = Some(Arc::new(branch));
        self
    }
}

impl OpInfo {
    /// How it branches to its successors.
    #[inline]
    pub fn branch(&self) -> Option<&dyn Branch> {
        self.def.as_ref()?.branch.as_deref()
    }

    /// How it runs its regions.
    #[inline]
    pub fn region_branch(&self) -> Option<&dyn RegionBranch> {
        self.def.as_ref()?.region_branch.as_deref()
    }

    /// Whether `op`, which has this name, is isolated, or is unregistered and looks like a symbol.
    pub(crate) fn is_isolated_given(&self, body: &Body, op: Op) -> bool {
        self.traits().contains(Traits::ISOLATED) || (!self.is_registered() && body.symbol_name(op).is_some())
    }
}
