//! The three transforms of a Winograd convolution.
//!
//! Tiles of `m` outputs under a filter of `r` taps read `m + r - 1` inputs, the *span*. A convolution that is one
//! element high or wide is not transformed in that direction.

use isopass_ir::def::{AttrConstraint, OpDef, TypeConstraint, Verdict};
use isopass_ir::{Body, DYNAMIC, Op, OpRef, Pattern, Shape, Type, Value, ops};
use smallvec::smallvec;

use super::structured::last_operand;
use super::{WinogradSize, verify};
use crate::shaped::{all_compatible, times};
use crate::tensor::{self, DestinationStyle, Ranked};

const RANK_4: TypeConstraint = TypeConstraint::new("a tensor of rank 4", |ctx, ty| {
    Ranked::new(ctx, ty).is_some_and(|tensor| tensor.rank() == 4)
});
const RANK_6: TypeConstraint = TypeConstraint::new("a tensor of rank 6", |ctx, ty| {
    Ranked::new(ctx, ty).is_some_and(|tensor| tensor.rank() == 6)
});

/// The shape that the output must have, given those of the input and the output. `None` if the input is wrong.
type OutputShape = fn(WinogradSize, &[i64], &[i64]) -> Option<Shape>;

ops! {
    /// Transforms a filter of the layout FHWC for a Winograd convolution.
    pub op WinogradFilterTransform = "linalg.winograd_filter_transform" {
        operand filter: RANK_4;
        operand output: RANK_4;
        prop fmr as WinogradSize: size_attr();
        result result: RANK_4;
        .with(|def| transform(def, "filter", transformed_filter))
    }

    /// Cuts an image of the layout NHWC into tiles, and transforms them for a Winograd convolution.
    pub op WinogradInputTransform = "linalg.winograd_input_transform" {
        operand input: RANK_4;
        operand output: RANK_6;
        prop fmr as WinogradSize: size_attr();
        result result: RANK_6;
        .with(|def| transform(def, "input", transformed_input))
    }

    /// Turns the tiles of a Winograd convolution back into an image of the layout NHWF.
    pub op WinogradOutputTransform = "linalg.winograd_output_transform" {
        operand value: RANK_6;
        operand output: RANK_4;
        prop fmr as WinogradSize: size_attr();
        result result: RANK_4;
        .with(|def| transform(def, "value", transformed_output))
    }
}

impl WinogradSize {
    /// The size of an output tile, and that of the filter.
    pub fn tile_and_filter(self) -> (i64, i64) {
        match self {
            Self::Tile2Filter3 => (2, 3),
            Self::Tile4Filter3 => (4, 3),
            Self::Tile2Filter5 => (2, 5),
        }
    }

    fn span(self) -> i64 {
        let (tile, filter) = self.tile_and_filter();
        tile + filter - 1
    }
}

fn size_attr() -> AttrConstraint {
    AttrConstraint::keyword(WinogradSize::cases("the sizes of a Winograd convolution"), Type::I32)
}

fn transform(def: OpDef, input: &str, output_shape: OutputShape) -> OpDef {
    let format = format!(
        "attr-dict `fmr` `(` $fmr `)` `ins` `(` ${input} `:` type(${input}) `)` \
         `outs` `(` $output `:` type($output) `)` `->` type($result)"
    );
    def.format(format)
        .extension(DestinationStyle(last_operand))
        .verify(move |body, op| verify_transform(OpRef::new(body, op), output_shape))
        .pattern(Pattern::new("FoldTensorCastProducerOp", move |rewriter, op| {
            tensor::absorb_casts_if(rewriter, op, |body, operands| {
                shapes_fit(body, op, operands, output_shape)
            })
        }))
}

fn shapes_fit(body: &Body, op: Op, operands: &[Value], output_shape: OutputShape) -> bool {
    // All three ops have their one property in the same slot.
    let size = OpRef::new(body, op).required_prop(WinogradFilterTransform::FMR);
    let [input, output] = [0, 1].map(|number| Ranked::of(body, operands[number]).shape);
    output_shape(size, input, output).is_some_and(|wanted| all_compatible(&wanted, output))
}

fn verify_transform(this: OpRef<'_>, output_shape: OutputShape) -> Verdict {
    let (body, operands) = (this.body, this.body.operands(this.op).to_vec());
    verify::destinations(&this, last_operand(body, this.op))?;
    let [input, output] = [0, 1].map(|number| Ranked::of(body, operands[number]).element);
    this.require(input == output, "cannot change the element type")?;
    this.require(shapes_fit(body, this.op, &operands, output_shape), "has shapes that do not fit its 'fmr'")
}

fn transformed_filter(size: WinogradSize, filter: &[i64], _: &[i64]) -> Option<Shape> {
    let &[filters, height, width, channels] = filter else { return None };
    let span =
        |taps| if taps == 1 { Some(1) } else { (taps == size.tile_and_filter().1).then(|| size.span()) };
    ((height, width) != (1, 1)).then_some(smallvec![span(height)?, span(width)?, channels, filters])
}

fn transformed_input(size: WinogradSize, input: &[i64], output: &[i64]) -> Option<Shape> {
    let (&[batch, height, width, channels], &[high, wide, ..]) = (input, output) else { return None };
    let (tile, filter) = size.tile_and_filter();
    let span_and_tiles = |length, given_span| match (length, given_span) {
        (DYNAMIC, _) => (size.span(), DYNAMIC),
        (_, 1) => (1, length),
        _ => (size.span(), (length - (filter - 1)) / tile),
    };
    let ((high, rows), (wide, columns)) = (span_and_tiles(height, high), span_and_tiles(width, wide));
    Some(smallvec![high, wide, rows, columns, batch, channels])
}

fn transformed_output(size: WinogradSize, value: &[i64], _: &[i64]) -> Option<Shape> {
    let &[high, wide, rows, columns, batch, filters] = value else { return None };
    let length = |span, tiles| match (span, tiles) {
        (DYNAMIC, _) | (_, DYNAMIC) => Some(DYNAMIC),
        (1, _) => Some(tiles),
        _ => (span == size.span()).then(|| times(size.tile_and_filter().0, tiles)),
    };
    Some(smallvec![batch, length(high, rows)?, length(wide, columns)?, filters])
}
