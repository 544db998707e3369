//! Constraints on operands and results.

use isopass_ir::Type;
use isopass_ir::def::TypeConstraint;

use crate::Loader;
use crate::classes::plain_name;
use crate::cpp::{Expr, Scope, Value};
use crate::records::Record;

impl Loader<'_> {
    pub(crate) fn type_constraint(&self, record: Record<'_>) -> TypeConstraint {
        let constraint = match self.built_type(record) {
            Some(ty) => TypeConstraint::spelled(self.ctx.type_to_string(ty)),
            None => {
                let condition = self.condition(record);
                TypeConstraint::with(description(record), move |ctx, ty| {
                    condition.may_hold(&Scope::of(ctx, Value::Type(ty)))
                })
            }
        };
        match self.classes.value(record.text("cppType"), "").filter(|class| class.has_printer) {
            Some(class) => constraint.stripped(class.name()),
            None => constraint,
        }
    }

    /// The one type that a constraint stands for, which a format need not spell.
    pub(crate) fn built_type(&self, record: Record<'_>) -> Option<Type> {
        // This class has no record of its own, and `custom<AsyncDependencies>` relies on it.
        if plain_name(record.text("builderCall")).starts_with("gpu::AsyncTokenType::get(") {
            return self.ctx.parse_type("!gpu.async.token").ok();
        }
        let builder = Expr::parse(record.text("builderCall"), &self.classes, "");
        builder.evaluate(&Scope::of(self.ctx, Value::Unknown)).as_type()
    }
}

/// What completes "must be ...".
pub(crate) fn description(record: Record<'_>) -> String {
    let summary = record.text("summary");
    if summary.is_empty() { record.name.into() } else { summary.into() }
}
