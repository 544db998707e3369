//! What makes an op of a row of the table of named ops.

use isopass_ir::def::{AttrConstraint, OpDef, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, Body, Context, Diagnostic, Op, OpRef, OpSpec, Shape, Type,
    interface, ops,
};

use super::attributes::{CONVERSION, interned, maps_attr};
use super::generic::outputs;
use super::payload::{self, Payload};
use super::structured::{is_memref, parallel_over_init};
use super::{
    Conversion, IndexingMaps, InsOuts, IteratorType, IteratorTypes, Structure, contraction, element_type,
    operand_shape, patterns, syntax,
};
use crate::tensor::is_tensor;

/// mlir-opt keeps the maps of some ops in this attribute, which shows in the generic form. Nothing here reads it.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

const STEPS: AttrConstraint = AttrConstraint::new("a dense list of i64", |ctx, attr| {
    let is_list =
        |ty| ctx.element_type(ty) == Some(Type::I64) && ctx.shape(ty).is_some_and(|shape| shape.len() == 1);
    ctx.as_dense(attr).is_some_and(|elements| is_list(elements.ty()))
});

const STRUCTURE: Structure = Structure { inits: outputs, indexing_maps, iterator_types };
const ONE_INPUT: Indexing = Indexing::Elementwise { inputs: 1 };

/// All that sets one named op apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    pub indexing: Indexing,
    pub payload: Payload,
}

/// The loops of a named op, and its indexing maps. It has one init.
#[derive(Clone, Copy, Debug)]
pub(super) enum Indexing {
    /// A parallel loop for each dimension of the init. An input has that rank too, or rank 0.
    Elementwise {
        inputs: usize,
    },
    Fixed(Subscripts),
    /// With the steps of the windows in the properties of [`Windowed`].
    Windowed(Subscripts),
}

interface!(Indexing);

/// Indexing maps in the style of Einstein's notation.
///
/// Each letter of `loops` is a loop, and those that do not index the last operand are reductions. `operands` has the
/// indices of each operand, with commas between. The capitals `D`, `H` and `W` slide a window: `W` is
/// `w * stride + x * dilation`, and likewise `H` goes with `y` and `D` with `z`.
///
/// So the loops `wx` and the operands `W,x,w` say that `init[w]` gets `input[w + x] * filter[x]` for each `x`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subscripts {
    pub loops: &'static str,
    pub operands: &'static str,
}

impl Subscripts {
    /// The maps, with a stride and a dilation for each window. Those that are missing are 1.
    pub(super) fn maps(self, strides: &[i64], dilations: &[i64]) -> impl Iterator<Item = AffineMap> {
        self.operands.split(',').map(move |letters| {
            let mut windows = 0..;
            let index = |letter: char| {
                let within_window = match letter {
                    'D' => 'z',
                    'H' => 'y',
                    'W' => 'x',
                    _ => return self.counter(letter),
                };
                let window = windows.next().unwrap_or_default();
                let scaled = |letter, steps: &[i64]| {
                    self.counter(letter).by(AffineOp::Mul, steps.get(window).copied().unwrap_or(1))
                };
                &scaled(letter.to_ascii_lowercase(), strides) + &scaled(within_window, dilations)
            };
            AffineMap::new(self.loops.len() as u32, 0, letters.chars().map(index).collect())
        })
    }

    pub(super) fn iterator_types(self) -> IteratorTypes {
        let of_init = self.operands.rsplit(',').next().unwrap_or_default();
        let type_of =
            |letter| if of_init.contains(letter) { IteratorType::Parallel } else { IteratorType::Reduction };
        self.loops.chars().map(type_of).collect()
    }

    fn counter(self, letter: char) -> AffineExpr {
        AffineExpr::dim(self.loops.find(letter).expect("each subscript is a loop") as u32)
    }

    fn window_count(self) -> usize {
        self.operands.bytes().filter(u8::is_ascii_uppercase).count()
    }
}

impl Indexing {
    fn of(body: &Body, op: Op) -> Self {
        *body.info(op).interface().expect("the op is a named one")
    }

    fn input_count(self) -> usize {
        match self {
            Self::Elementwise { inputs } => inputs,
            Self::Fixed(subscripts) | Self::Windowed(subscripts) => subscripts.operands.matches(',').count(),
        }
    }
}

ops! {
    /// A convolution or a pooling whose windows have steps.
    pub family Windowed: InsOuts {
        /// How far each window moves from one output to the next. Without it, by 1.
        optional_prop strides: STEPS;
        /// How far apart the elements of each window lie. Without it, they are adjacent.
        optional_prop dilations: STEPS;
    }

    /// Sets each element to one value.
    pub op Fill = "linalg.fill": InsOuts {
        .with(|def| describe(def, ONE_INPUT, Payload::Forward))
        .verify(verify_fill)
    }

    /// Copies each element, and converts it to the output's type.
    pub op Copy = "linalg.copy": InsOuts {
        optional_prop cast as Conversion: AttrConstraint::dialect_enum(CONVERSION);
        .with(|def| describe(def, ONE_INPUT, Payload::Convert))
        .patterns(patterns::fill::of_copy())
    }
}

impl Fill<'_> {
    /// The value of each element.
    pub fn value(self) -> isopass_ir::Value {
        self.body.operand(self.op, 0)
    }

    /// What it fills.
    pub fn init(self) -> isopass_ir::Value {
        self.body.operand(self.op, 1)
    }
}

pub(super) fn define(row: &Row) -> OpDef {
    let def = match row.indexing {
        Indexing::Windowed(_) => Windowed::define(row.name, row.summary),
        _ => InsOuts::define(row.name, row.summary),
    };
    let def = describe(def, row.indexing, row.payload);
    match (row.indexing, row.payload) {
        (Indexing::Fixed(subscripts), Payload::Product) if subscripts.window_count() == 0 => {
            contraction::with_fixed_payload(def)
        }
        _ => def,
    }
}

fn describe(def: OpDef, indexing: Indexing, payload: Payload) -> OpDef {
    let def = def.extension(indexing).extension(payload).also_verify(verify).syntax(
        |p, spec| {
            let inputs = p.ctx().op_info(spec.name).interface().copied().map_or(0, Indexing::input_count);
            parse(p, spec, inputs)?;
            memoize_maps(p.ctx(), spec);
            Ok(())
        },
        |p, body, op| print(p, &OpRef::new(body, op), &[]),
    );
    STRUCTURE.describe(def).traits(Traits::SELF_CONTAINED)
}

fn steps(ctx: &Context, attr: Option<Attr>, windows: usize) -> Shape {
    let Some(elements) = attr.and_then(|attr| ctx.as_dense(attr)) else { return Shape::new() };
    let is_sound = attr.is_some_and(|attr| has_steps_for(ctx, attr, windows));
    (0..windows)
        .filter(|_| is_sound)
        .filter_map(|window| ctx.as_i64(elements.element(ctx, window)?))
        .collect()
}

fn has_steps_for(ctx: &Context, attr: Attr, windows: usize) -> bool {
    STEPS.accepts(ctx, attr)
        && ctx.attr_type(attr).and_then(|ty| ctx.element_count(ty)) == Some(windows as u64)
}

/// The maps of an op that has subscripts, given a way to read its properties.
fn subscripted_maps(ctx: &Context, indexing: Indexing, prop: impl Fn(usize) -> Option<Attr>) -> Option<Attr> {
    match indexing {
        Indexing::Elementwise { .. } => None,
        Indexing::Fixed(subscripts) => Some(maps_attr(ctx, subscripts.maps(&[], &[]))),
        Indexing::Windowed(subscripts) => {
            let [strides, dilations] = [Windowed::STRIDES, Windowed::DILATIONS]
                .map(|slot| steps(ctx, prop(slot), subscripts.window_count()));
            Some(maps_attr(ctx, subscripts.maps(&strides, &dilations)))
        }
    }
}

/// Adds [`MEMOIZED_MAPS`] if mlir-opt would.
pub(super) fn memoize_maps(ctx: &Context, spec: &mut OpSpec) {
    let indexing = ctx.op_info(spec.name).interface::<Indexing>();
    if let Some(maps) = indexing.and_then(|&indexing| subscripted_maps(ctx, indexing, |slot| spec.prop(slot)))
    {
        spec.attrs.insert(0, (ctx.ident(MEMOIZED_MAPS), maps));
    }
}

fn indexing_maps(body: &Body, op: Op) -> IndexingMaps<'_> {
    let ctx = body.ctx();
    if let Some(maps) = subscripted_maps(ctx, Indexing::of(body, op), |slot| body.prop(op, slot)) {
        return super::attributes::maps_in(ctx, maps);
    }
    let loops = parallel_over_init(body, op).len() as u32;
    let identity = interned(ctx, AffineMap::identity(loops));
    let map_for = |ty| match operand_shape(ctx, ty) {
        [] => interned(ctx, AffineMap::new(loops, 0, Vec::new())),
        _ => identity,
    };
    body.operand_types(op).map(map_for).collect()
}

fn iterator_types(body: &Body, op: Op) -> IteratorTypes {
    match Indexing::of(body, op) {
        Indexing::Elementwise { .. } => parallel_over_init(body, op),
        Indexing::Fixed(subscripts) | Indexing::Windowed(subscripts) => subscripts.iterator_types(),
    }
}

fn verify(body: &Body, op: Op) -> Verdict {
    let (this, indexing) = (InsOuts::new(body, op), Indexing::of(body, op));
    verify_counts(this, indexing.input_count())?;
    let Indexing::Windowed(subscripts) = indexing else { return Ok(()) };
    let (windowed, windows) = (Windowed::new(body, op), subscripts.window_count());
    let mut given = [windowed.strides(), windowed.dilations()].into_iter().flatten();
    this.require(
        given.all(|attr| has_steps_for(body.ctx(), attr, windows)),
        format_args!("needs {windows} numbers in its strides and in its dilations"),
    )
}

pub(super) fn verify_counts(this: InsOuts<'_>, inputs: usize) -> Verdict {
    this.require(
        this.inputs().len() == inputs && this.outputs().len() == 1,
        format_args!("needs {inputs} inputs and one output"),
    )
}

fn verify_fill(fill: Fill<'_>) -> Verdict {
    let (ctx, ty) = (fill.ctx(), fill.type_of(fill.value()));
    fill.require(
        !is_tensor(ctx, ty) && !is_memref(ctx, ty) && ty == element_type(ctx, fill.type_of(fill.init())),
        "needs a value of its output's element type",
    )
}

/// Parses `{attributes} ins(...) outs(...) -> types`, and builds the payload.
pub(super) fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec, inputs: usize) -> ParseResult<()> {
    let counts = syntax::parse_operands(p, spec)?;
    p.attr_dict(spec)?;
    syntax::parse_results(p, spec)?;
    let (name, loc) = (p.ctx().op_info(spec.name).name(), spec.loc);
    if counts != [inputs, 1] {
        return Err(Diagnostic::error(loc, format_args!("'{name}' op needs {inputs} inputs and one output")));
    }
    payload::add(p.body(), spec)
        .map_err(|problem| Diagnostic::error(loc, format_args!("'{name}' op {problem}")))
}

/// Writes what [`parse`] reads, without the properties in the `spelled` slots.
pub(super) fn print(p: &mut OpPrinter<'_>, this: &OpRef<'_>, spelled: &[usize]) {
    let props = this.body.info(this.op).props();
    let mut elided = smallvec::SmallVec::<[&str; 4]>::from_slice(&["operandSegmentSizes", MEMOIZED_MAPS]);
    elided.extend(spelled.iter().map(|&slot| &*props[slot].name));
    p.attr_dict(this.op, &elided);
    syntax::print_operands(p, this);
    syntax::print_results(p, this);
}
