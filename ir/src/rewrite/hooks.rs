//! The hooks through which a definition simplifies its ops.

use std::sync::Arc;

use super::{Fold, Pattern};
use crate::definition::{Dialect, OpDef, OpInfo, push};
use crate::forward::{self, Forward};
use crate::{Attr, Block, Body, Context, Loc, Op, OpSpec, Type, Value};

impl Forward for forward::FoldHook {
    type Type = Arc<dyn Fn(&Body, Op, &[Option<Attr>]) -> Fold + Send + Sync>;
}

impl Forward for forward::Materializer {
    type Type = Arc<dyn Fn(&Context, Attr, Type, Loc) -> Option<OpSpec> + Send + Sync>;
}

impl Forward for forward::Pattern {
    type Type = Pattern;
}

impl OpDef {
    /// Simplifies the op without making another. The hook gets the operands that are known constants.
    #[must_use]
    pub fn fold(mut self, fold: impl Fn(&Body, Op, &[Option<Attr>]) -> Fold + Send + Sync + 'static) -> Self {
        self.fold = Some(Arc::new(fold));
        self
    }

    /// Adds a canonicalization pattern. Unless it names a root, its root is this op.
    #[must_use]
    pub fn pattern(mut self, mut pattern: Pattern) -> Self {
        match pattern.root_name() {
            None => pattern = pattern.root(self.name.clone()),
            Some(root) if root != self.name => self.lent_patterns.push(pattern.clone()),
            Some(_) => {}
        }
        push(&mut self.patterns, pattern);
        self
    }

    /// Adds several canonicalization patterns, which are tried in this order.
    #[must_use]
    pub fn patterns(self, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        patterns.into_iter().fold(self, Self::pattern)
    }
}

impl OpInfo {
    /// Its canonicalization patterns.
    pub fn patterns(&self) -> &[Pattern] {
        self.def.as_ref().map_or(&[], |def| &def.patterns)
    }
}

impl Dialect {
    /// Says which constant op stands for an attribute that a fold of one of its ops gave.
    #[must_use]
    pub fn constants(
        mut self,
        materialize: impl Fn(&Context, Attr, Type, Loc) -> Option<OpSpec> + Send + Sync + 'static,
    ) -> Self {
        self.materializer = Some(Arc::new(materialize));
        self
    }

    /// The constant op for an attribute, if the dialect has one.
    #[inline]
    pub fn materialize(&self, ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
        self.materializer.as_ref()?(ctx, value, ty, loc)
    }

    /// The branch that takes the place of one of its returns, if it has one.
    pub fn jump(&self, ctx: &Context, target: Block, values: &[Value], loc: Loc) -> Option<OpSpec> {
        let mut spec = OpSpec::new(ctx.find_op(self.jump.as_deref()?)?.id(), loc);
        spec.operands.extend_from_slice(values);
        spec.successors.push(target);
        Some(spec)
    }
}

impl Context {
    /// The canonicalization patterns for an op: its own, and then those that other ops define for it.
    pub fn canonical_patterns<'c>(&'c self, info: &'c OpInfo) -> impl Iterator<Item = &'c Pattern> {
        self.load_dialect(info.dialect_name().as_bytes());
        let lent = self.dialect_parts().flat_map(|part| &part.lent_patterns);
        info.patterns().iter().chain(lent).filter(|pattern| pattern.root_name() == Some(info.name()))
    }
}
