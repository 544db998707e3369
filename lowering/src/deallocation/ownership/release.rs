//! What happens to the owners whose scope ends on one edge.

use hashbrown::HashMap;
use isopass_dialects::arith;
use isopass_dialects::bufferization::Dealloc;
use isopass_dialects::memref::{self, ExtractStridedMetadata, Ranked, ReinterpretCast};
use isopass_ir::{Mixed, Rewriter, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::buffer_flow::{BufferFlow, FamilyId, Origin, Position};

/// A family that passes more chosen memrefs than this gets one `dealloc`, so that they are not listed for each owner.
const MAX_REPEATED_RETAINED: usize = 4;

/// Whether a memref has the duty to free its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owned {
    Never,
    Always,
    If(Value),
}

impl Owned {
    pub(super) fn value(self, rewriter: &mut Rewriter<'_>) -> Value {
        match self {
            Self::If(flag) => flag,
            _ => arith::bool_constant(rewriter, self == Self::Always),
        }
    }

    fn or(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Always, _) | (_, Self::Always) => Self::Always,
            (Self::Never, either) | (either, Self::Never) => either,
            (Self::If(a), Self::If(b)) => Self::If(arith::binary(rewriter, arith::ORI, a, b)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub(super) memref: Value,
    pub(super) owned: Owned,
}

/// Owners that may hold the same buffer, so that one op must free them.
type Batch = SmallVec<[Owner; 1]>;

/// An edge on which scopes end.
pub(super) struct Exit<'a> {
    /// The owners in those scopes.
    pub(super) owners: &'a [Owner],
    /// Where the first of the scopes starts. What was defined earlier is none of their buffers.
    pub(super) since: Position,
    /// The memrefs that go along.
    pub(super) passed: &'a [Value],
    /// Elsewhere, one of the passed memrefs that are the same buffer is enough to take it over. Here the others would
    /// be cloned.
    pub(super) is_return: bool,
}

impl Exit<'_> {
    /// Frees the buffers that are not passed, and says of each passed memref whether it takes its buffer over.
    pub(super) fn release(
        &self,
        rewriter: &mut Rewriter<'_>,
        flow: &BufferFlow,
    ) -> Result<Vec<Owned>, &'static str> {
        // The passed bases that may be among these buffers. Only a chosen one may be the buffer of another owner.
        let (mut heirs, mut choices) = (HashMap::new(), HashMap::<FamilyId, Vec<Value>>::new());
        for &memref in self.passed {
            let (buffer, family) = (flow.buffer(memref), flow.family(memref));
            let may_inherit =
                matches!(buffer.origin, Origin::Heap | Origin::Chosen) && buffer.position >= self.since;
            if !may_inherit || !family.has_heap || heirs.contains_key(&buffer.base) {
                continue;
            }
            let is_surely_ours = buffer.origin == Origin::Heap || (self.is_return && !family.has_unowned);
            heirs.insert(buffer.base, if is_surely_ours { Owned::Always } else { Owned::Never });
            if buffer.origin == Origin::Chosen {
                choices.entry(flow.family_id(memref)).or_default().push(buffer.base);
            }
        }

        for batch in self.batches(flow, &choices) {
            let family = flow.family(batch[0].memref);
            let mut retained = choices.get(&flow.family_id(batch[0].memref)).cloned().unwrap_or_default();
            let wants_all_heirs =
                self.is_return && family.has_unowned && retained.iter().any(|&it| it != batch[0].memref);
            if !wants_all_heirs && batch.iter().all(|owner| heirs.contains_key(&owner.memref)) {
                for owner in batch {
                    heirs.entry(owner.memref).and_modify(|owned| *owned = owned.or(rewriter, owner.owned));
                }
                continue;
            }
            let allocations =
                batch.iter().filter(|owner| owner.owned == Owned::Always).map(|owner| owner.memref);
            retained.extend(allocations.filter(|memref| heirs.contains_key(memref)));
            if family.has_shifted_choice && batch.len() + retained.len() > 1 {
                return Err(
                    "must compare the addresses of buffers, but one may be a 'memref.view' with a shift",
                );
            }
            let memrefs: SmallVec<[Value; 2]> =
                batch.iter().map(|it| whole_buffer(rewriter, it.memref)).collect();
            let conditions: SmallVec<[Value; 2]> = batch.iter().map(|it| it.owned.value(rewriter)).collect();
            let dealloc = Dealloc::build(rewriter, &memrefs, &conditions, &retained).finish();
            for (number, heir) in retained.into_iter().enumerate() {
                let inherits = Owned::If(rewriter.result(dealloc, number));
                heirs.entry(heir).and_modify(|owned| *owned = owned.or(rewriter, inherits));
            }
        }
        let outcome = |&memref: &Value| heirs.get(&flow.buffer(memref).base).copied().unwrap_or(Owned::Never);
        Ok(self.passed.iter().map(outcome).collect())
    }

    fn batches(&self, flow: &BufferFlow, choices: &HashMap<FamilyId, Vec<Value>>) -> Vec<Batch> {
        let (mut places, mut batches) = (HashMap::new(), Vec::new());
        for &owner in self.owners {
            let family = flow.family_id(owner.memref);
            let is_crowded = choices.get(&family).is_some_and(|chosen| chosen.len() > MAX_REPEATED_RETAINED);
            let birth = (!is_crowded).then(|| flow.buffer(owner.memref).position);
            let place = *places.entry((family, birth)).or_insert_with(|| {
                batches.push(Batch::new());
                batches.len() - 1
            });
            batches[place].push(owner);
        }
        batches
    }
}

/// What `memref.dealloc` takes: the allocation itself, and not a view of it.
fn whole_buffer(rewriter: &mut Rewriter<'_>, memref: Value) -> Value {
    let (ctx, ty) = (rewriter.ctx(), rewriter.ty(memref));
    if rewriter.defined_by(memref, memref::ALLOC).is_some() {
        return memref;
    }
    let base_type =
        |element, memory_space| Ranked { shape: &[], element, layout: None, memory_space }.intern(ctx);
    match *ctx.type_kind(ty) {
        TypeKind::UnrankedMemRef { element, memory_space } => {
            let base_type = base_type(element, memory_space);
            ReinterpretCast::build(rewriter, memref, &[Mixed::Static(0)], &[], &[]).result(base_type).value()
        }
        TypeKind::MemRef { ref shape, element, memory_space, .. } if ctx.strides_and_offset(ty).is_some() => {
            let numbers = std::iter::repeat_n(Type::INDEX, 1 + 2 * shape.len());
            let parts = [base_type(element, memory_space)].into_iter().chain(numbers);
            let op = ExtractStridedMetadata::build(rewriter, memref).results(parts).finish();
            ExtractStridedMetadata::new(rewriter, op).base_buffer()
        }
        _ => memref,
    }
}
