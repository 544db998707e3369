//! What an op does to memory.

use isopass_ir::def::Effects;

use super::Parts;
use crate::LoadError;
use crate::classes::plain_name;
use crate::records::Record;

const INTERFACE: &str = "MemoryEffectOpInterface::Trait";

/// The op's own effects, or `None` unless ODS lists them all.
pub(super) fn of(parts: &Parts<'_>) -> Result<Option<Effects>, LoadError> {
    if are_in_cpp(parts) {
        return Ok(None);
    }
    let lists: Vec<_> = parts.traits.named(INTERFACE).collect();
    let mut listed = Vec::new();
    for list in &lists {
        listed.extend(list.list("effects")?.into_iter().map(|effect| kind(effect, false)));
    }
    for (all, on_result) in [(&parts.operands, false), (&parts.props, false), (&parts.results, true)] {
        let decorators = all.iter().flat_map(|part| &part.decorators);
        let on_memory = decorators.filter(|effect| effect.text("interfaceTrait") == INTERFACE);
        listed.extend(on_memory.map(|&effect| kind(effect, on_result)));
    }
    let is_known = !lists.is_empty() || !listed.is_empty() || parts.traits.has("HasRecursiveMemoryEffects");
    Ok(is_known.then(|| listed.into_iter().collect()))
}

pub(super) fn are_in_cpp(parts: &Parts<'_>) -> bool {
    parts.traits.named(INTERFACE).any(|record| !record.is("SideEffectsTraitBase"))
}

/// Whether ODS lists an allocation of stack memory among the op's effects.
pub(super) fn allocates_on_stack(parts: &Parts<'_>) -> bool {
    let of_op = parts.traits.named(INTERFACE).flat_map(|list| list.list("effects").unwrap_or_default());
    let of_results = parts.results.iter().flat_map(|part| part.decorators.iter().copied());
    of_op.chain(of_results).any(|effect| {
        plain_name(effect.text("effect")) == "MemoryEffects::Allocate"
            && effect.text("resource").ends_with("AutomaticAllocationScopeResource")
    })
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
