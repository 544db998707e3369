//! What an op tells bufferization.

use std::num::NonZeroU8;
use std::ops::Range;

use isopass_dialects::shaped::{LEAST_STATIC, Slice};
use isopass_ir::{Body, Diagnostic, Op, Value, interface};
use smallvec::{SmallVec, smallvec};

use super::BufferRewriter;

/// A value for each result of an op: a buffer for a tensor, and for any other result what replaces it.
pub type Buffers = SmallVec<[Value; 2]>;
/// What [`Bufferizable::rewrite`] gives.
pub type Rewritten = Result<Buffers, Diagnostic>;

/// The interface of an op on tensors that has a counterpart on buffers.
///
/// Attach it with [`OpDef::extension`](isopass_ir::def::OpDef::extension) or
/// [`Context::attach_interface`](isopass_ir::Context::attach_interface). An op with a
/// [`Structure`](isopass_dialects::linalg::Structure) needs none.
#[derive(Clone, Copy, Debug)]
pub struct Bufferizable {
    /// Says what the op does with the buffers of its tensors.
    pub describe: fn(&Body, Op, &mut Behavior),
    /// Builds the counterpart in front of the op, which is then erased.
    ///
    /// The op's tensor operands have been replaced by buffers, copied where that is needed, and its regions are
    /// bufferized. Its results are still tensors. A loop or a choice that only changes its types has `None`.
    pub rewrite: Option<fn(&mut BufferRewriter<'_>, Op) -> Rewritten>,
}

interface!(Bufferizable);

/// What an op does with the buffers of its tensors. Operands and results go by their numbers.
///
/// Unless it is told otherwise, the op reads each operand and gives each result a new buffer, and its regions may
/// run any number of times and in parallel.
#[derive(Clone)]
pub struct Behavior {
    pub(super) operands: SmallVec<[Access; 6]>,
    pub(super) results: SmallVec<[Origin; 1]>,
    pub(super) part: Option<Box<Part>>,
    pub(super) control: Control,
}

/// What an op does with the buffer of one operand.
#[derive(Clone, Copy, Default)]
pub(super) struct Access {
    pub(super) reads: bool,
    pub(super) writes: bool,
    /// The op hands the buffer to something that cannot be followed, so nothing may write to it later.
    pub(super) keeps: bool,
    /// A copy would be wrong.
    pub(super) is_pinned: bool,
    pub(super) lockstep: Option<NonZeroU8>,
}

/// Where the buffer of a result comes from.
#[derive(Clone)]
pub(super) enum Origin {
    New,
    Undefined,
    ReadOnly,
    Same(usize),
    View(usize),
    /// The op's [`Part`] of this operand.
    Slice(usize),
    Shared(Box<Sharing>),
}

/// The buffers that a result may overlap.
#[derive(Clone)]
pub(super) struct Sharing {
    pub(super) operands: Vec<usize>,
    pub(super) earlier_result: Option<usize>,
    pub(super) is_writable: bool,
}

/// The part of a tensor that an op takes out or fills in.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) slice: Slice,
    /// The operands that are the source and the destination, if it is filled in.
    pub(super) insertion: Option<(usize, usize)>,
}

#[derive(Clone)]
pub(super) enum Control {
    Unknown,
    Choice,
    Loop(Box<Loop>),
}

/// How a loop carries values. The terminator of its last region hands them to the next iteration.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The operands that are carried into the first iteration.
    pub inits: Range<usize>,
    /// The number of the argument of the first region that gets the first of them.
    pub first_argument: usize,
    /// For a loop of two regions: the number of the first operand that the first region's terminator passes to the
    /// second region, or to the results. The results of any other loop are the carried values.
    pub first_forwarded: Option<usize>,
    /// Whether all iterations run at once, and share the carried values instead of handing them on.
    pub is_parallel: bool,
}

impl Behavior {
    pub(super) fn new(operands: usize, results: usize) -> Self {
        Self {
            operands: smallvec![Access { reads: true, ..Access::default() }; operands],
            results: smallvec![Origin::New; results],
            part: None,
            control: Control::Unknown,
        }
    }

    /// The op does not read the elements of the operand: it only asks for sizes, or overwrites every element.
    pub fn ignores_elements(&mut self, operand: usize) {
        self.operands[operand].reads = false;
    }

    /// The op writes to the operand's buffer, which is then that of the result.
    pub fn updates(&mut self, operand: usize, result: usize) {
        self.writes(operand);
        self.results[result] = Origin::Same(operand);
    }

    /// The op writes to the operand's buffer.
    pub fn writes(&mut self, operand: usize) {
        self.operands[operand].writes = true;
    }

    /// The op must get the operand's own buffer. If that needs a copy, bufferization fails.
    pub fn pins(&mut self, operand: usize) {
        self.operands[operand].is_pinned = true;
    }

    /// The operand's buffer gets out of sight, so no later op may write to it.
    pub fn keeps(&mut self, operand: usize) {
        self.operands[operand].keeps = true;
    }

    /// The op goes through these operands element by element, at equal indices, and reads before it writes. So it
    /// may read and write one buffer through them.
    pub fn in_lockstep(&mut self, operands: impl IntoIterator<Item = usize>) {
        let latest = self.operands.iter().filter_map(|access| access.lockstep).max();
        let group = latest.map_or(Some(NonZeroU8::MIN), |latest| latest.checked_add(1));
        operands.into_iter().for_each(|operand| self.operands[operand].lockstep = group);
    }

    /// The result is the operand's buffer, with each element at the same indices.
    pub fn forwards(&mut self, operand: usize, result: usize) {
        self.ignores_elements(operand);
        self.results[result] = Origin::Same(operand);
    }

    /// The result is some view of the operand's buffer.
    pub fn views(&mut self, operand: usize, result: usize) {
        self.ignores_elements(operand);
        self.results[result] = Origin::View(operand);
    }

    /// The result is a view of the buffer of one of the operands.
    pub fn views_one_of(&mut self, operands: &[usize], result: usize) {
        operands.iter().for_each(|&operand| self.ignores_elements(operand));
        let sharing = Sharing { operands: operands.into(), earlier_result: None, is_writable: true };
        self.results[result] = Origin::Shared(Box::new(sharing));
    }

    /// The op's only result is this slice of the operand.
    pub fn extracts(&mut self, body: &Body, operand: usize, slice: &Slice) {
        self.ignores_elements(operand);
        self.results[0] = Origin::Slice(operand);
        self.part = Some(Box::new(Part { slice: folded(body, slice), insertion: None }));
    }

    /// The op copies `source` to this slice of `dest`, and needs only the other elements of `dest`.
    pub fn inserts(&mut self, body: &Body, source: usize, dest: usize, slice: &Slice) {
        self.writes(dest);
        self.part = Some(Box::new(Part { slice: folded(body, slice), insertion: Some((source, dest)) }));
    }

    /// The result has a new buffer whose elements are not specified.
    pub fn leaves_undefined(&mut self, result: usize) {
        self.results[result] = Origin::Undefined;
    }

    /// Nothing may write to the result's buffer.
    pub fn gives_read_only(&mut self, result: usize) {
        self.results[result] = Origin::ReadOnly;
    }

    /// At most one of the op's regions runs, once. Its terminator's operands are the results.
    pub fn chooses_a_region(&mut self) {
        self.control = Control::Choice;
    }

    /// The op is a loop whose regions have one block each.
    pub fn loops(&mut self, shape: Loop) {
        for (result, init) in shape.inits.clone().enumerate() {
            match shape.first_forwarded {
                None => self.updates(init, result),
                Some(_) => self.writes(init),
            }
        }
        self.control = Control::Loop(Box::new(shape));
    }

    pub(super) fn as_loop(&self) -> Option<&Loop> {
        match &self.control {
            Control::Loop(shape) => Some(shape),
            _ => None,
        }
    }

    /// The slice that the op fills in, with the numbers of the source and the destination.
    pub(super) fn insertion(&self) -> Option<(&Slice, usize, usize)> {
        let part = self.part.as_ref()?;
        part.insertion.map(|(source, dest)| (&part.slice, source, dest))
    }
}

impl Origin {
    /// The operands whose buffers the result may lie in.
    pub(super) fn operands(&self) -> &[usize] {
        match self {
            Self::New | Self::Undefined | Self::ReadOnly => &[],
            Self::Same(operand) | Self::View(operand) | Self::Slice(operand) => std::slice::from_ref(operand),
            Self::Shared(sharing) => &sharing.operands,
        }
    }
}

/// With constants as numbers, so that equal slices compare equal.
fn folded(body: &Body, slice: &Slice) -> Slice {
    let [offsets, sizes, strides] = slice.lists().map(|list| list.folded(body, LEAST_STATIC));
    Slice { offsets, sizes, strides }
}
