//! `dealloc`, which frees buffers on conditions.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use isopass_ir::def::TypeConstraint;
use isopass_ir::{Attr, Body, MatchResult, Op, Pattern, Rewriter, Type, TypeList, Value, ensure, ops};

use super::MEMREF;
use crate::{arith, memref};

ops! {
    /// Frees each buffer whose condition holds, once, unless a retained one aliases it. Each result says whether a
    /// retained buffer took over such a duty.
    pub op Dealloc = "bufferization.dealloc" {
        variadic_operand memrefs: MEMREF;
        variadic_operand conditions: TypeConstraint::I1;
        variadic_operand retained: MEMREF;
        variadic_result updatedConditions: TypeConstraint::I1;
        .infer_results(|body, spec| {
            // The sizes of the groups are its only property.
            let retained = body.ctx().as_i32_array(spec.props.iter().find_map(|&sizes| sizes)?)?.nth(Dealloc::RETAINED)?;
            let retained = usize::try_from(retained).ok().filter(|&count| count <= spec.operands.len())?;
            Some(TypeList::from_elem(Type::I1, retained))
        })
        .format(
            "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)? \
             (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
        )
        .verify(|dealloc| {
            dealloc.require(dealloc.memrefs().len() == dealloc.conditions().len(), "needs a condition for each memref")
        })
        .pattern(Pattern::new("DeallocRemoveDuplicateDeallocMemrefs", join_repeated_memrefs))
        .pattern(Pattern::new("DeallocRemoveDuplicateRetainedMemrefs", retain_once))
        .pattern(Pattern::new("EraseEmptyDealloc", erase_empty))
        .pattern(Pattern::new("EraseAlwaysFalseDealloc", drop_false_conditions))
        .pattern(Pattern::new("SkipExtractMetadataOfAlloc", name_allocations))
        .pattern(Pattern::new("RemoveAllocDeallocPairWhenNoOtherUsers", erase_unused_allocations))
    }
}

/// A buffer, and the condition on which it is freed.
type Freed = (Value, Value);

fn freed_by(body: &Body, op: Op) -> Vec<Freed> {
    let dealloc = Dealloc::new(body, op);
    dealloc.memrefs().zip(dealloc.conditions()).collect()
}

/// Ends a pattern by giving the op another list, if it differs.
fn set_freed(rewriter: &mut Rewriter<'_>, op: Op, freed: Vec<Freed>) -> MatchResult {
    ensure(freed != freed_by(rewriter, op), "the list stays as it is")?;
    let (memrefs, conditions): (Vec<Value>, Vec<Value>) = freed.into_iter().unzip();
    rewriter.set_operand_group(op, Dealloc::MEMREFS, &memrefs);
    rewriter.set_operand_group(op, Dealloc::CONDITIONS, &conditions);
    Ok(())
}

fn join_repeated_memrefs(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (mut places, mut joined) = (HashMap::new(), Vec::<Freed>::new());
    for (buffer, condition) in freed_by(rewriter, op) {
        match places.entry(buffer) {
            Entry::Vacant(place) => {
                place.insert(joined.len());
                joined.push((buffer, condition));
            }
            Entry::Occupied(place) => {
                let (_, earlier) = &mut joined[*place.get()];
                if *earlier != condition {
                    *earlier = arith::binary(rewriter, arith::ORI, *earlier, condition);
                }
            }
        }
    }
    set_freed(rewriter, op, joined)
}

fn retain_once(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dealloc = Dealloc::new(rewriter, op);
    let (mut places, mut retained) = (HashMap::new(), Vec::new());
    let place_of = |buffer| {
        *places.entry(buffer).or_insert_with(|| {
            retained.push(buffer);
            retained.len() - 1
        })
    };
    let new_places: Vec<usize> = dealloc.retained().map(place_of).collect();
    ensure(retained.len() < new_places.len(), "no buffer is retained twice")?;
    let (memrefs, conditions) = (dealloc.memrefs().to_vec(), dealloc.conditions().to_vec());
    let new = Dealloc::build(rewriter, &memrefs, &conditions, &retained).finish();
    let results: Vec<Value> = new_places.into_iter().map(|place| rewriter.result(new, place)).collect();
    rewriter.replace_op(op, &results);
    Ok(())
}

fn erase_empty(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dealloc = Dealloc::new(rewriter, op);
    ensure(dealloc.memrefs().is_empty(), "it may free something")?;
    let (count, never) = (dealloc.retained().len(), arith::bool_constant(rewriter, false));
    rewriter.replace_op(op, &vec![never; count]);
    Ok(())
}

fn drop_false_conditions(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut freed = freed_by(rewriter, op);
    freed.retain(|&(_, condition)| rewriter.constant(condition) != Some(Attr::FALSE));
    set_freed(rewriter, op, freed)
}

/// Frees an allocation itself, in place of its base buffer.
fn name_allocations(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut freed = freed_by(rewriter, op);
    for (buffer, _) in &mut freed {
        let source = memref::ExtractStridedMetadata::defining(rewriter, *buffer).map(|parts| parts.source());
        *buffer = source
            .filter(|&source| memref::Allocation::defining(rewriter, source).is_some())
            .unwrap_or(*buffer);
    }
    set_freed(rewriter, op, freed)
}

fn erase_unused_allocations(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let unused_allocation =
        |body: &Body, buffer| body.defined_by(buffer, memref::ALLOC).filter(|_| body.has_one_use(buffer));
    let mut freed = freed_by(rewriter, op);
    let allocations: Vec<Op> =
        freed.iter().filter_map(|&(buffer, _)| unused_allocation(rewriter, buffer)).collect();
    freed.retain(|&(buffer, _)| unused_allocation(rewriter, buffer).is_none());
    set_freed(rewriter, op, freed)?;
    allocations.into_iter().for_each(|allocation| rewriter.erase_op(allocation));
    Ok(())
}
