//! From `bufferization.dealloc` to `memref.dealloc` and comparisons of addresses.
//!
//! The retained memrefs, and then those to free, make one list of addresses. An entry *counts* if it is retained or its
//! condition holds. A memref is freed if it counts and no earlier entry that counts has its address. A retained memref
//! takes over a duty if some entry to free counts and has its address.

use std::ops::Range;

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::bufferization::Dealloc;
use isopass_dialects::{memref, scf};
use isopass_ir::{Attr, InsertPoint, MatchResult, Op, Rewriter, Type, Value};

/// With more comparisons than this for each operand, loops make them, so that the code stays linear in size.
const MAX_COMPARISONS_FOR_EACH_OPERAND: usize = 4;

pub(super) fn dealloc(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dealloc = Dealloc::new(rewriter, op);
    let (memrefs, conditions) = (dealloc.memrefs().to_vec(), dealloc.conditions().to_vec());
    let retained = dealloc.retained().to_vec();
    if let ([memref], []) = (&memrefs[..], &retained[..]) {
        free_if(rewriter, *memref, conditions[0]);
        rewriter.erase_op(op);
        return Ok(());
    }

    let listed = retained.iter().map(|&memref| (memref, None));
    let listed =
        listed.chain(memrefs.iter().zip(&conditions).map(|(&memref, &counts)| (memref, Some(counts))));
    let entries: Vec<Entry> =
        listed.map(|(memref, counts)| Entry { address: address_of(rewriter, memref), counts }).collect();
    let comparisons = memrefs.len() * (memrefs.len().saturating_sub(1) / 2 + retained.len());
    let is_large = comparisons > MAX_COMPARISONS_FOR_EACH_OPERAND * entries.len();
    let list = List { tables: is_large.then(|| Tables::fill(rewriter, &entries)), entries };

    let to_free = retained.len()..list.entries.len();
    let takes_over = |place| list.has_address_of(rewriter, to_free.clone(), place);
    let results: Vec<Value> = (0..retained.len()).map(takes_over).collect();
    for ((place, memref), condition) in to_free.zip(memrefs).zip(conditions) {
        let is_spoken_for = list.has_address_of(rewriter, 0..place, place);
        let is_first = arith::not(rewriter, is_spoken_for);
        let frees = arith::binary(rewriter, arith::ANDI, is_first, condition);
        free_if(rewriter, memref, frees);
    }
    for table in list.tables.into_iter().flat_map(|tables| [tables.addresses, tables.counts]) {
        memref::Dealloc::build(rewriter, table).finish();
    }
    rewriter.replace_op(op, &results);
    Ok(())
}

fn free_if(rewriter: &mut Rewriter<'_>, memref: Value, condition: Value) {
    let mut place = rewriter.point();
    if rewriter.constant(condition) != Some(Attr::TRUE) {
        let guard = scf::If::build_with_blocks(rewriter, condition, &[], false);
        place = InsertPoint::Before(scf::If::new(rewriter, guard).then_yield());
    }
    memref::Dealloc::build(&mut rewriter.at(place), memref).finish();
}

fn address_of(rewriter: &mut Rewriter<'_>, memref: Value) -> Value {
    memref::ExtractAlignedPointerAsIndex::build(rewriter, memref).result(Type::INDEX).value()
}

#[derive(Clone, Copy)]
struct Entry {
    address: Value,
    /// Without a condition it always counts.
    counts: Option<Value>,
}

impl Entry {
    fn counts_as(self, rewriter: &mut Rewriter<'_>, address: Value) -> Value {
        let is_same = arith::cmpi(rewriter, IntPredicate::Eq, self.address, address);
        self.counts.map_or(is_same, |counts| arith::binary(rewriter, arith::ANDI, is_same, counts))
    }
}

struct List {
    entries: Vec<Entry>,
    tables: Option<Tables>,
}

impl List {
    /// Whether one of the entries in `among` counts and has the address of the entry at `place`.
    fn has_address_of(&self, rewriter: &mut Rewriter<'_>, among: Range<usize>, place: usize) -> Value {
        let (address, never) = (self.entries[place].address, arith::bool_constant(rewriter, false));
        let or_matches = |rewriter: &mut Rewriter<'_>, found, entry: Entry| {
            let matches = entry.counts_as(rewriter, address);
            arith::binary(rewriter, arith::ORI, found, matches)
        };
        let Some(tables) = self.tables else {
            return self.entries[among]
                .iter()
                .fold(never, |found, &entry| or_matches(rewriter, found, entry));
        };
        let bounds = [among.start, among.end, 1].map(|bound| arith::index_constant(rewriter, bound as i64));
        let op = scf::For::build_with_block(rewriter, bounds, &[never]);
        let search = scf::For::new(rewriter, op);
        let (index, found, last) = (search.induction_variable(), search.iter_args()[0], search.terminator());
        let inside = &mut rewriter.at(InsertPoint::Before(last));
        let entry = tables.load(inside, index);
        let found = or_matches(inside, found, entry);
        rewriter.set_operands(last, &[found]);
        rewriter.result(op, 0)
    }
}

/// The entries in memory. They are on the heap, since the op may lie in a loop.
#[derive(Clone, Copy)]
struct Tables {
    addresses: Value,
    counts: Value,
}

impl Tables {
    fn fill(rewriter: &mut Rewriter<'_>, entries: &[Entry]) -> Self {
        let [addresses, counts] = [Type::INDEX, Type::I1].map(|element| {
            let shape = &[entries.len() as i64];
            let ty =
                memref::Ranked { shape, element, layout: None, memory_space: None }.intern(rewriter.ctx());
            memref::Allocation::build(rewriter, memref::ALLOC, &[], &[]).result(ty).value()
        });
        let always = arith::bool_constant(rewriter, true);
        for (entry, place) in entries.iter().zip(0..) {
            let index = arith::index_constant(rewriter, place);
            memref::Store::build(rewriter, entry.address, addresses, &[index]).finish();
            memref::Store::build(rewriter, entry.counts.unwrap_or(always), counts, &[index]).finish();
        }
        Self { addresses, counts }
    }

    fn load(self, rewriter: &mut Rewriter<'_>, index: Value) -> Entry {
        let address = memref::Load::build(rewriter, self.addresses, &[index]).result(Type::INDEX).value();
        let counts = memref::Load::build(rewriter, self.counts, &[index]).result(Type::I1).value();
        Entry { address, counts: Some(counts) }
    }
}
