//! What an op does to memory.

use isopass_ir::def::{Effects, OpDef, Resource};

use super::Parts;
use crate::LoadError;
use crate::classes::plain_name;
use crate::records::Record;

const INTERFACE: &str = "MemoryEffectOpInterface::Trait";

/// Adds the op's own effects, each with what it touches, and says whether ODS lists them all. If not, it adds none.
pub(super) fn add(mut def: OpDef, parts: &Parts<'_>) -> Result<(OpDef, bool), LoadError> {
    if are_in_cpp(parts) {
        return Ok((def, false));
    }
    let mut is_known = parts.traits.has("HasRecursiveMemoryEffects");
    let mut anywhere = Effects::empty();
    for list in parts.traits.named(INTERFACE) {
        is_known = true;
        anywhere.extend(list.list("effects")?.into_iter().map(|effect| kind(effect, false)));
    }
    for (all, on_result) in [(&parts.operands, false), (&parts.props, false), (&parts.results, true)] {
        for part in all {
            for &effect in part.decorators.iter().filter(|it| it.text("interfaceTrait") == INTERFACE) {
                is_known = true;
                let resource = if is_stack_allocation(effect) { Resource::STACK } else { Resource::DEFAULT };
                def = def.effect_in(resource, part.name.clone(), kind(effect, on_result));
            }
        }
    }
    Ok((if is_known { def.effects(anywhere) } else { def }, is_known))
}

/// All other effects count as memory in general, which errs on the safe side.
fn is_stack_allocation(effect: Record<'_>) -> bool {
    effect.text("resource").ends_with("AutomaticAllocationScopeResource")
        && plain_name(effect.text("effect")) == "MemoryEffects::Allocate"
}

pub(super) fn are_in_cpp(parts: &Parts<'_>) -> bool {
    parts.traits.named(INTERFACE).any(|record| !record.is("SideEffectsTraitBase"))
}

/// Whether ODS lists an allocation of stack memory among the op's effects.
pub(super) fn allocates_on_stack(parts: &Parts<'_>) -> bool {
    let of_op = parts.traits.named(INTERFACE).flat_map(|list| list.list("effects").unwrap_or_default());
    let of_results = parts.results.iter().flat_map(|part| part.decorators.iter().copied());
    of_op.chain(of_results).any(is_stack_allocation)
}

fn kind(effect: Record<'_>, on_result: bool) -> Effects {
    match plain_name(effect.text("effect")) {
        "MemoryEffects::Read" => Effects::READ,
        "MemoryEffects::Write" => Effects::WRITE,
        "MemoryEffects::Free" => Effects::FREE,
        "MemoryEffects::Allocate" if on_result => Effects::ALLOCATE,
        // This includes allocating something that is no result, which must stay even if the results are unused.
        _ => Effects::all(),
    }
}
