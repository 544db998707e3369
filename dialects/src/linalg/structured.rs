//! The one interface of all ops that are a box of loops around a payload.

use std::ops::{Deref, Range};

use isopass_ir::def::{Effect, Effects, OpDef, Traits};
use isopass_ir::{
    AffineMap, Block, Body, Context, DYNAMIC, Mixed, MixedList, NeedsGuard, Op, OpRef, Operands, Rewriter,
    Shape, Type, TypeKind, Value, interface,
};
use smallvec::SmallVec;

use super::{IteratorType, Yield, patterns, verify};
use crate::tensor::{self, DestinationStyle, ResultSizes};

/// For each operand, the map from a point of the loops to the indices of an element.
pub type IndexingMaps<'b> = SmallVec<[&'b AffineMap; 4]>;
/// The type of each loop, from the outermost.
pub type IteratorTypes = SmallVec<[IteratorType; 8]>;

/// The interface behind [`Structured`]. [`Structure::describe`] gives it to an op of any dialect.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    /// The numbers of the inits, which are the last operands.
    pub inits: fn(&Body, Op) -> Range<usize>,
    /// The indexing maps.
    pub indexing_maps: fn(&Body, Op) -> IndexingMaps<'_>,
    /// The iterator types.
    pub iterator_types: fn(&Body, Op) -> IteratorTypes,
}

interface!(Structure);

impl Structure {
    /// Adds this interface and all that follows from it: destination style, effects, checks and patterns. The
    /// checks run after those that the op has already, which must ensure that the functions above do not panic.
    pub fn describe(self, def: OpDef) -> OpDef {
        def.extension(self)
            .extension(DestinationStyle(self.inits))
            .extension(ResultSizes(result_size))
            .extension(NeedsGuard(|body, op| Structured::new(body, op).may_have_unequal_sizes()))
            .implicit_terminator(Yield::KEY)
            .recursive_effects()
            .effects_by(|body, op, report| Structured::new(body, op).report_effects(report))
            .traits(Traits::RECURSIVELY_SPECULATABLE)
            .speculatable_if(|body, op| Structured::new(body, op).is_on_tensors())
            .also_verify(|body, op| verify::structure(Structured::new(body, op)))
            .patterns(patterns::structured::all())
    }
}

/// A view of any op that has a [`Structure`].
///
/// The operands are the inputs and then the inits. The payload has an argument for each operand, and yields an
/// element for each init. A matrix product has the loops `(m, n, k)`, of which `k` is a reduction, and maps to
/// `(m, k)`, `(k, n)` and `(m, n)`.
#[derive(Clone, Copy)]
pub struct Structured<'b> {
    this: OpRef<'b>,
    structure: &'b Structure,
}

impl<'b> Deref for Structured<'b> {
    type Target = OpRef<'b>;

    #[inline]
    fn deref(&self) -> &OpRef<'b> {
        &self.this
    }
}

impl<'b> Structured<'b> {
    /// Views the op, if it is structured.
    #[inline]
    pub fn of(body: &'b Body, op: Op) -> Option<Self> {
        Some(Self { this: OpRef::new(body, op), structure: body.info(op).interface()? })
    }

    /// Views an op that is known to be structured.
    #[inline]
    #[track_caller]
    pub fn new(body: &'b Body, op: Op) -> Self {
        Self::of(body, op).expect("the op is structured")
    }

    /// Views the op that defines a value, if it is structured.
    #[inline]
    pub fn defining(body: &'b Body, value: Value) -> Option<Self> {
        Self::of(body, body.defining_op(value)?)
    }

    /// The inputs and then the inits.
    #[inline]
    pub fn operands(self) -> Operands<'b> {
        self.body.operands(self.op)
    }

    /// The numbers of the inits among the operands.
    #[inline]
    pub fn init_numbers(self) -> Range<usize> {
        (self.structure.inits)(self.body, self.op)
    }

    /// The operands that it only reads. They may be scalars.
    pub fn inputs(self) -> Operands<'b> {
        self.operands().slice(..self.init_numbers().start)
    }

    /// The operands that it updates.
    pub fn inits(self) -> Operands<'b> {
        self.operands().slice(self.init_numbers())
    }

    /// The map of each operand.
    #[inline]
    pub fn indexing_maps(self) -> IndexingMaps<'b> {
        (self.structure.indexing_maps)(self.body, self.op)
    }

    /// The type of each loop.
    #[inline]
    pub fn iterator_types(self) -> IteratorTypes {
        (self.structure.iterator_types)(self.body, self.op)
    }

    /// How many loops it has.
    pub fn loop_count(self) -> usize {
        self.iterator_types().len()
    }

    /// Whether no loop is a reduction.
    pub fn is_parallel(self) -> bool {
        !self.iterator_types().contains(&IteratorType::Reduction)
    }

    /// Whether it has a tensor and no memref among its operands.
    pub fn is_on_tensors(self) -> bool {
        self.has_operand(tensor::is_tensor) && !self.has_operand(is_memref)
    }

    /// Whether it has a memref and no tensor among its operands.
    pub fn is_on_memrefs(self) -> bool {
        self.has_operand(is_memref) && !self.has_operand(tensor::is_tensor)
    }

    fn has_operand(self, test: fn(&Context, Type) -> bool) -> bool {
        self.body.operand_types(self.op).any(|ty| test(self.ctx(), ty))
    }

    /// The [shape](operand_shape) of the operand with this number.
    #[inline]
    pub fn shape(self, operand: usize) -> &'b [i64] {
        operand_shape(self.ctx(), self.type_of(self.body.operand(self.op, operand)))
    }

    /// The block that runs at each point.
    #[inline]
    pub fn payload(self) -> Block {
        self.body.entry_block(self.body.region(self.op, 0)).expect("a verified op has a payload")
    }

    /// The payload's last op, whose operands are the new elements of the inits.
    pub fn terminator(self) -> Op {
        self.body.last_op(self.payload()).expect("a verified payload has a terminator")
    }

    /// Whether the payload uses the element of the operand with this number.
    pub fn uses_element(self, operand: usize) -> bool {
        self.body.args(self.payload()).get(operand).is_some_and(|&element| self.body.is_used(element))
    }

    /// Whether it is sure to write each element of the init with this number. A diagonal leaves some out, and so does a
    /// reduction that may have no trips.
    pub fn writes_all_of(self, init: usize) -> bool {
        let map = self.indexing_maps()[init];
        let has_trips = |(position, &trips): (usize, &i64)| {
            trips > 0 || map.results().iter().any(|index| index.as_dim() == Some(position as u32))
        };
        map.is_identity()
            || (map.is_projected_permutation() && self.static_loop_sizes().iter().enumerate().all(has_trips))
    }

    /// For each loop, the numbers of the first operand and dimension that it alone indexes, and so runs over.
    pub fn loop_sources(self) -> SmallVec<[(usize, usize); 8]> {
        loop_sources(&self.indexing_maps(), self.loop_count())
            .expect("each loop of a verified op has a source")
    }

    /// The trip count of each loop as the type of its source gives it, which may be [`DYNAMIC`].
    pub fn static_loop_sizes(self) -> Shape {
        self.loop_sources().iter().map(|&(operand, dimension)| self.shape(operand)[dimension]).collect()
    }

    /// The trip count of each loop of a structured op. Each loop starts at 0 and steps by 1.
    pub fn loop_sizes(rewriter: &mut Rewriter<'_>, op: Op) -> MixedList {
        let sources = Structured::new(rewriter, op).loop_sources();
        // As in mlir-opt, the sizes are asked for in the order of the operands.
        let mut order: SmallVec<[usize; 8]> = (0..sources.len()).collect();
        order.sort_unstable_by_key(|&position| sources[position]);
        let mut sizes: MixedList = sources.iter().map(|_| Mixed::Static(0)).collect();
        order.iter().for_each(|&position| sizes[position] = source_size(rewriter, op, sources[position]));
        sizes
    }

    /// Whether it would verify with these operands, which differ from its own only in their sizes and layouts.
    pub fn fits(self, operands: &[Value]) -> bool {
        self.fits_types(
            &operands.iter().map(|&operand| self.type_of(operand)).collect::<SmallVec<[Type; 4]>>(),
        )
    }

    /// [`Self::fits`], for operands that are yet to be made.
    pub fn fits_types(self, types: &[Type]) -> bool {
        let shapes: SmallVec<[&[i64]; 4]> = types.iter().map(|&ty| operand_shape(self.ctx(), ty)).collect();
        verify::sizes_misfit(&self.indexing_maps(), self.loop_count(), &shapes).is_none()
            && verify::exact_sizes_fit(self, &shapes)
    }

    /// Sizes that do not match make it read or write out of bounds, and only static ones are verified.
    fn may_have_unequal_sizes(self) -> bool {
        let shapes = || (0..self.operands().len()).map(|operand| self.shape(operand));
        shapes().filter(|shape| !shape.is_empty()).count() > 1
            && shapes().any(|shape| shape.contains(&DYNAMIC))
    }

    fn report_effects(self, report: &mut dyn FnMut(Effect)) {
        if !self.body.results(self.op).is_empty() {
            return;
        }
        let inits = self.init_numbers();
        for (number, operand) in self.operands().enumerate() {
            if !is_memref(self.ctx(), self.type_of(operand)) {
                continue;
            }
            if !inits.contains(&number) || self.uses_element(number) {
                report(Effect::on(operand, Effects::READ));
            }
            if inits.contains(&number) {
                report(Effect::on(operand, Effects::WRITE));
            }
        }
    }
}

/// The shape of a ranked tensor or memref. All else, vectors too, is a scalar to a structured op, and has no sizes.
#[inline]
pub fn operand_shape(ctx: &Context, ty: Type) -> &[i64] {
    match ctx.type_kind(ty) {
        TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
        _ => &[],
    }
}

/// What the payload sees of an operand: an element of a ranked tensor or memref, or else all of it.
#[inline]
pub fn element_type(ctx: &Context, ty: Type) -> Type {
    match ctx.type_kind(ty) {
        TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => *element,
        _ => ty,
    }
}

#[inline]
pub(super) fn is_memref(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
}

/// See [`Structured::loop_sources`]. It is `None` if a loop has no source.
pub(super) fn loop_sources(maps: &[&AffineMap], loops: usize) -> Option<SmallVec<[(usize, usize); 8]>> {
    let mut sources = SmallVec::<[_; 8]>::from_elem(None, loops);
    for (operand, map) in maps.iter().enumerate() {
        for (dimension, index) in map.results().iter().enumerate() {
            if let Some(position) = index.as_dim() {
                sources.get_mut(position as usize)?.get_or_insert((operand, dimension));
            }
        }
    }
    sources.into_iter().collect()
}

/// As many parallel loops as the last operand has dimensions.
pub(super) fn parallel_over_init(body: &Body, op: Op) -> IteratorTypes {
    let rank = body.operand_types(op).last().map_or(0, |ty| operand_shape(body.ctx(), ty).len());
    IteratorTypes::from_elem(IteratorType::Parallel, rank)
}

/// The inits of an op that has one.
pub(super) fn last_operand(body: &Body, op: Op) -> Range<usize> {
    let count = body.operands(op).len();
    count.saturating_sub(1)..count
}

fn source_size(rewriter: &mut Rewriter<'_>, op: Op, (operand, dimension): (usize, usize)) -> Mixed {
    let shaped = rewriter.operand(op, operand);
    tensor::size(rewriter, shaped, dimension)
}

/// An input is asked where one can tell, so that the size does not keep the init alive.
fn result_size(rewriter: &mut Rewriter<'_>, op: Op, result: usize, dimension: usize) -> Option<Mixed> {
    let this = Structured::new(rewriter, op);
    let init = this.init_numbers().nth(result)?;
    let position = this.indexing_maps()[init].results()[dimension].as_dim();
    let source = position.map_or((init, dimension), |position| this.loop_sources()[position as usize]);
    Some(source_size(rewriter, op, source))
}
