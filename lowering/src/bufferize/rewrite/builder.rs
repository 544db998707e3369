//! What ops build their counterparts with.

use std::ops::{Deref, DerefMut};

use isopass_dialects::shaped::{Slice, index_values};
use isopass_dialects::{bufferization, memref, tensor};
use isopass_ir::{Attr, Body, DYNAMIC, Diagnostic, Mixed, Op, Rewriter, Type, Value};
use smallvec::SmallVec;

use crate::bufferize::globals::alignment;
use crate::bufferize::table::Surroundings;
use crate::bufferize::types::{buffer_type, memory_space};
use crate::bufferize::{Layout, Options};

/// A [`Rewriter`] in front of the op that is being bufferized, which can also allocate, copy and cast buffers.
pub struct BufferRewriter<'a> {
    rewriter: Rewriter<'a>,
    op: Op,
    pub(in crate::bufferize) around: Surroundings<'a>,
    /// Those that end up unused are erased.
    allocations: &'a mut Vec<Op>,
}

impl<'a> Deref for BufferRewriter<'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        &self.rewriter
    }
}

impl DerefMut for BufferRewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rewriter
    }
}

impl<'a> BufferRewriter<'a> {
    pub(super) fn before(
        body: &'a mut Body,
        op: Op,
        around: Surroundings<'a>,
        allocations: &'a mut Vec<Op>,
    ) -> Self {
        let (point, loc) = (super::point_before(body, op), body.loc(op));
        Self { rewriter: Rewriter::new(body, point, loc), op, around, allocations }
    }

    /// The options of this run.
    pub fn options(&self) -> &Options {
        self.around.options
    }

    /// An error at the op.
    pub fn cannot(&self, what: impl std::fmt::Display) -> Diagnostic {
        self.op_error(self.op, format_args!("cannot be bufferized: {what}"))
    }

    /// A new buffer for a tensor type, with a size for each of its dynamic dimensions.
    ///
    /// # Errors
    /// If the type is unranked.
    pub fn allocate(
        &mut self,
        like: Type,
        sizes: &[Value],
        memory_space: Option<Attr>,
    ) -> Result<Value, Diagnostic> {
        if self.ctx().shape(like).is_none() {
            return Err(self.cannot("it needs a new buffer for an unranked tensor"));
        }
        let ty = buffer_type(self.ctx(), like, Layout::Identity, memory_space);
        let alignment = alignment(self.options()).map(|bytes| self.ctx().i64_attr(Type::I64, bytes));
        let builder = memref::Allocation::build(self, memref::ALLOC, sizes, &[]);
        let op = builder.prop(memref::Allocation::ALIGNMENT, alignment).result(ty).finish();
        self.allocations.push(op);
        Ok(self.result(op, 0))
    }

    /// A new buffer with the sizes of another, in the same memory space unless one is given.
    ///
    /// # Errors
    /// If the buffer is unranked.
    pub fn allocate_like(&mut self, buffer: Value, space: Option<Attr>) -> Result<Value, Diagnostic> {
        let ty = self.ty(buffer);
        let sizes = match self.defined_by(buffer, memref::ALLOC) {
            Some(alloc) => memref::Allocation::new(self, alloc).dynamic_sizes().to_vec(),
            None => {
                let shape = self.ctx().shape(ty).unwrap_or_default().iter();
                let dynamic: SmallVec<[usize; 4]> =
                    (0..).zip(shape).filter(|it| *it.1 == DYNAMIC).map(|it| it.0).collect();
                let sizes: SmallVec<[Mixed; 4]> =
                    dynamic.iter().map(|&at| tensor::size(self, buffer, at)).collect();
                index_values(self, &sizes)
            }
        };
        self.allocate(ty, &sizes, space.or(memory_space(self.ctx(), ty)))
    }

    /// A new, contiguous buffer with the elements of another.
    ///
    /// # Errors
    /// If the buffer is unranked.
    pub fn duplicate(&mut self, buffer: Value) -> Result<Value, Diagnostic> {
        let copy = self.allocate_like(buffer, None)?;
        self.copy(buffer, copy);
        Ok(copy)
    }

    /// Copies the elements of one buffer to another.
    pub fn copy(&mut self, source: Value, target: Value) {
        if source != target {
            memref::Copy::build(self, source, target).finish();
        }
    }

    /// The elements of a buffer in one of a given type. They are copied unless a cast is sure to hold.
    ///
    /// # Errors
    /// If no buffer of that type can be made.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value, Diagnostic> {
        match bufferization::cast_or_copy(self, buffer, ty) {
            Some(converted) => Ok(converted),
            None => self.cast(buffer, ty),
        }
    }

    /// A buffer under a type that it is known to have at run time.
    ///
    /// # Errors
    /// If the types contradict each other.
    pub fn cast(&mut self, buffer: Value, ty: Type) -> Result<Value, Diagnostic> {
        let from = self.ty(buffer);
        if from == ty {
            return Ok(buffer);
        }
        if !memref::Cast::can_convert(self.ctx(), from, ty) {
            let [from, to] = [from, ty].map(|ty| self.ctx().type_to_string(ty));
            return Err(self.cannot(format_args!("a buffer of type '{from}' cannot become '{to}'")));
        }
        Ok(memref::Cast::build(self, buffer).result(ty).value())
    }

    /// A slice of a buffer that has this shape, which may lack dimensions of size 1.
    ///
    /// # Errors
    /// If the buffer is not strided.
    pub fn subview(&mut self, buffer: Value, slice: &Slice, shape: &[i64]) -> Result<Value, Diagnostic> {
        let ctx = self.ctx();
        let full =
            memref::SubView::full_type(self, buffer, slice).and_then(|ty| memref::Geometry::of(ctx, ty));
        let full = full.ok_or_else(|| self.cannot("it slices a buffer that is not strided"))?;
        let kept =
            tensor::kept_dimensions(&full.sizes, shape).ok_or_else(|| self.cannot("its sizes do not fit"))?;
        let ty = full.select(&kept).to_type(ctx, memref::Ranked::of(self, buffer));
        Ok(memref::SubView::build(self, buffer, &slice.offsets, &slice.sizes, &slice.strides)
            .result(ty)
            .value())
    }

    /// Builds the same op with other result types, and moves the regions over.
    pub fn rebuild(&mut self, op: Op, results: &[Type]) -> Op {
        let mut spec = self.spec_of(op);
        spec.results = results.into();
        for number in 0..self.regions(op).len() {
            spec.regions.push(self.new_region());
            let old = self.region(op, number);
            self.take_blocks(old, spec.regions[number]);
        }
        self.add(&spec)
    }
}
