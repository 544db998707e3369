//! Taking dimensions of size 1 out of a tensor or memref, and putting them back.

use isopass_dialects::linalg::operand_shape;
use isopass_dialects::shaped::Groups;
use isopass_dialects::{memref, tensor};
use isopass_ir::{Body, Mixed, MixedList, Rewriter, Shape, Type, Value};
use smallvec::SmallVec;

/// Which ops change the rank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Means {
    Reshapes,
    Slices,
}

impl Means {
    /// No slice of a tensor with no elements verifies, since its offset lies outside.
    fn for_value(self, body: &Body, value: Value) -> Self {
        if operand_shape(body.ctx(), body.ty(value)).contains(&0) { Self::Reshapes } else { self }
    }
}

/// Which dimensions stay. The others have size 1.
pub(super) struct Squeeze {
    pub(super) kept: SmallVec<[usize; 4]>,
    rank: usize,
}

impl Squeeze {
    pub(super) fn new(rank: usize, is_dropped: impl Fn(usize) -> bool) -> Self {
        Self { kept: (0..rank).filter(|&dimension| !is_dropped(dimension)).collect(), rank }
    }

    /// Whether dimensions can be dropped from the value. A layout or an encoding may depend on them.
    pub(super) fn suits(body: &Body, value: Value) -> bool {
        let (ctx, ty) = (body.ctx(), body.ty(value));
        tensor::Ranked::new(ctx, ty).is_some_and(|tensor| tensor.encoding.is_none())
            || memref::Ranked::new(ctx, ty).is_some_and(|memref| memref.is_plain(ctx))
    }

    pub(super) fn drops_any(&self) -> bool {
        self.kept.len() < self.rank
    }

    /// The entries of the dimensions that stay.
    pub(super) fn select<T: Copy>(&self, entries: &[T]) -> impl Iterator<Item = T> {
        self.kept.iter().map(|&dimension| entries[dimension])
    }

    /// Each dropped dimension joins the kept one before it, or else the first.
    fn groups(&self) -> Groups {
        let mut groups = Groups::default();
        if !self.kept.is_empty() {
            let mut start = 0;
            for &end in self.kept[1..].iter().chain([&self.rank]) {
                start = groups.push(end - start).end;
            }
        }
        groups
    }

    /// The value without the dropped dimensions.
    pub(super) fn apply(&self, rewriter: &mut Rewriter<'_>, value: Value, means: Means) -> Value {
        if !self.drops_any() {
            return value;
        }
        let (ctx, ty) = (rewriter.ctx(), rewriter.ty(value));
        let shape: Shape = self.select(operand_shape(ctx, ty)).collect();
        match (memref::Ranked::new(ctx, ty), means.for_value(rewriter, value)) {
            (None, Means::Reshapes) => {
                let ty = tensor::Ranked::of(rewriter, value).with_shape(ctx, &shape);
                tensor::Regrouping::build_to(rewriter, value, &self.groups(), None, ty)
            }
            (None, Means::Slices) => {
                let ty = tensor::Ranked::of(rewriter, value).with_shape(ctx, &shape);
                let sizes = tensor::sizes(rewriter, value);
                tensor::ExtractSlice::build(rewriter, value, &self.all(0), &sizes, &self.all(1))
                    .result(ty)
                    .value()
            }
            (Some(source), Means::Reshapes) => {
                let ty = memref::Ranked { shape: &shape, layout: None, ..source }.intern(ctx);
                memref::Regrouping::build_to(rewriter, value, &self.groups(), None, ty)
            }
            (Some(source), Means::Slices) => {
                let geometry = source.geometry(ctx).expect("a plain memref has strides");
                let ty = geometry.select(&self.kept).to_type(ctx, source);
                let sizes = tensor::sizes(rewriter, value);
                memref::SubView::build(rewriter, value, &self.all(0), &sizes, &self.all(1)).result(ty).value()
            }
        }
    }

    /// A squeezed tensor with its dimensions back, as a tensor like `whole`, all of whose elements it replaces.
    pub(super) fn undo(
        &self,
        rewriter: &mut Rewriter<'_>,
        value: Value,
        whole: Value,
        means: Means,
    ) -> Value {
        let (sizes, ty) = (tensor::sizes(rewriter, whole), rewriter.ty(whole));
        match means.for_value(rewriter, whole) {
            Means::Reshapes => self.expand(rewriter, value, &sizes, ty),
            Means::Slices => {
                let (key, zeros, ones) = (tensor::InsertSlice::KEY, self.all(0), self.all(1));
                tensor::SliceInsertion::build(rewriter, key, value, whole, &zeros, &sizes, &ones)
                    .result(ty)
                    .value()
            }
        }
    }

    /// A squeezed tensor reshaped to these sizes.
    pub(super) fn expand(
        &self,
        rewriter: &mut Rewriter<'_>,
        value: Value,
        sizes: &MixedList,
        ty: Type,
    ) -> Value {
        tensor::Regrouping::build_to(rewriter, value, &self.groups(), Some(sizes), ty)
    }

    fn all(&self, number: i64) -> MixedList {
        std::iter::repeat_n(Mixed::Static(number), self.rank).collect()
    }
}
