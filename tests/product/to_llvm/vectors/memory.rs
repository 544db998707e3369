//! Transfers that overrun, permute, repeat and have masks, on a window of a larger buffer.

use fastrand::Rng;

use super::Case;
use super::array::{Array, joined, map, pick, positions, random_shape, shuffled, sizes};

/// The window is this far from each side of the buffer, so that a stray access shows.
const MARGIN: i64 = 1;

struct Transfer {
    buffer: Array,
    window: Vec<i64>,
    step: i64,
    start: Vec<i64>,
    axes: Vec<Option<usize>>,
    shape: Vec<i64>,
    mask: Option<Array>,
    /// The attributes, and the type of `%window`.
    attributes: String,
    window_type: String,
}

impl Transfer {
    /// Makes `%buffer`, `%window`, the indices, and perhaps `%mask`.
    fn new(rng: &mut Rng, case: &mut Case, may_repeat: bool) -> Self {
        let rank = rng.usize(1..=3);
        let (window, step) = (random_shape(rng, rank), if rng.u8(..4) == 0 { 2 } else { 1 });
        let buffer =
            Array::random(rng, &window.iter().map(|size| size * step + 2 * MARGIN).collect::<Vec<_>>());
        let mut axes: Vec<Option<usize>> =
            shuffled(rng, rank).into_iter().take(rng.usize(1..=rank)).map(Some).collect();
        if may_repeat && rng.u8(..3) == 0 {
            axes.insert(rng.usize(..=axes.len()), None);
        }
        let start: Vec<i64> = window.iter().map(|&size| rng.i64(0..size)).collect();
        let stays_inside = rng.u8(..3) == 0;
        let room = |axis: Option<usize>| axis.map_or(i64::MAX, |axis| window[axis] - start[axis]);
        let size = |&axis: &Option<usize>| rng.i64(1..=4).min(if stays_inside { room(axis) } else { 4 });
        let shape: Vec<i64> = axes.iter().map(size).collect();
        let in_bounds =
            joined(axes.iter().zip(&shape).map(|(&axis, &size)| (size <= room(axis)).to_string()));
        let attributes =
            format!("{{permutation_map = {}, in_bounds = [{in_bounds}]}}", map(rank, axes.clone()));
        let window_type = make_window(case, &buffer, &window, step, rng.bool());
        ["i", "j", "k"].into_iter().zip(&start).for_each(|(name, &index)| case.index(name, index));
        let mut this = Self { buffer, window, step, start, axes, shape, mask: None, attributes, window_type };
        this.mask = rng.bool().then(|| Array::random_mask(rng, &pick(&this.shape, &this.mask_order())));
        this
    }

    /// A mask has the dimensions that move, in the order of the memref.
    fn mask_order(&self) -> Vec<usize> {
        (0..self.window.len()).filter_map(|axis| self.axes.iter().position(|&it| it == Some(axis))).collect()
    }

    /// Where an element of the vector lies in the buffer, unless it is left out.
    fn place_of(&self, at: &[i64]) -> Option<Vec<i64>> {
        let mut place = self.start.clone();
        self.axes
            .iter()
            .zip(at)
            .filter_map(|(&axis, index)| Some((axis?, index)))
            .for_each(|(axis, index)| place[axis] += index);
        let is_inside = place.iter().zip(&self.window).all(|(index, size)| index < size);
        let is_wanted = self.mask.as_ref().is_none_or(|mask| mask.get(&pick(at, &self.mask_order())) == 1);
        (is_inside && is_wanted).then(|| place.iter().map(|index| MARGIN + index * self.step).collect())
    }

    fn place(&self) -> String {
        format!("%window[{}]", ["%i", "%j", "%k"][..self.start.len()].join(", "))
    }

    /// Writes the op, with its mask as an operand or around it. `op` gets the text of that operand.
    fn emit(&self, rng: &mut Rng, case: &mut Case, result: Option<&str>, op: impl Fn(&str) -> String) {
        let name = if result.is_some() { "%read = " } else { "" };
        let arrow = result.map_or(String::new(), |ty| format!(" -> {ty}"));
        let text = match self.mask.as_ref().map(|mask| case.mask(mask)) {
            None => op(""),
            Some(_) if rng.bool() => op(", %mask"),
            Some(ty) => format!("vector.mask %mask {{ {} }} : {ty}{arrow}", op("")),
        };
        case.line(format!("{name}{text}"));
    }
}

fn make_window(case: &mut Case, buffer: &Array, window: &[i64], step: i64, is_dynamic: bool) -> String {
    let (rank, buffer_type) = (window.len(), format!("memref<{}i32>", sizes(&buffer.shape)));
    let ty = case.vector("contents", buffer, "i32");
    case.line(format!("%c0 = arith.constant 0 : index\n%buffer = memref.alloca() : {buffer_type}"));
    case.line(format!(
        "vector.transfer_write %contents, %buffer[{}] : {ty}, {buffer_type}",
        vec!["%c0"; rank].join(", ")
    ));
    let strides: Vec<i64> = (0..rank).map(|axis| buffer.shape[axis + 1..].iter().product()).collect();
    let (steps, offset) =
        (strides.iter().map(|it| it * step).collect::<Vec<_>>(), MARGIN * strides.iter().sum::<i64>());
    let (mut extents, mut shape) = (format!("{window:?}"), sizes(window));
    if is_dynamic {
        ["x", "y", "z"].into_iter().zip(window).for_each(|(name, &size)| case.index(name, size));
        (extents, shape) = (format!("[{}]", ["%x", "%y", "%z"][..rank].join(", ")), "?x".repeat(rank));
    }
    let window_type = format!("memref<{shape}i32, strided<{steps:?}, offset: {offset}>>");
    let (corner, steps) = (vec![MARGIN; rank], vec![step; rank]);
    case.line(format!(
        "%window = memref.subview %buffer{corner:?} {extents} {steps:?} : {buffer_type} to {window_type}"
    ));
    window_type
}

pub(super) fn read(rng: &mut Rng, case: &mut Case) {
    const PADDING: i64 = 99;
    let transfer = Transfer::new(rng, case, true);
    let wanted = Array::from_fn(&transfer.shape, |at| {
        transfer.place_of(at).map_or(PADDING, |it| transfer.buffer.get(&it))
    });
    let (ty, Transfer { attributes, window_type, .. }) = (wanted.vector_type("i32"), &transfer);
    case.line(format!("%padding = arith.constant {PADDING} : i32"));
    transfer.emit(rng, case, Some(&ty), |mask| {
        format!(
            "vector.transfer_read {}, %padding{mask} {attributes} : {window_type}, {ty}",
            transfer.place()
        )
    });
    case.print("%read", &ty, &wanted);
}

pub(super) fn write(rng: &mut Rng, case: &mut Case) {
    let transfer = Transfer::new(rng, case, false);
    let (value, mut wanted) = (Array::random(rng, &transfer.shape), transfer.buffer.clone());
    for at in positions(&value.shape) {
        transfer.place_of(&at).into_iter().for_each(|place| wanted.set(&place, value.get(&at)));
    }
    let (ty, Transfer { attributes, window_type, .. }) = (case.vector("value", &value, "i32"), &transfer);
    transfer.emit(rng, case, None, |mask| {
        format!("vector.transfer_write %value, {}{mask} {attributes} : {ty}, {window_type}", transfer.place())
    });
    let (all, count) = (sizes(&wanted.shape), wanted.data.len());
    let dimensions: Vec<usize> = (0..wanted.shape.len()).collect();
    case.line(format!(
        "%flat = memref.collapse_shape %buffer [{dimensions:?}] : memref<{all}i32> into memref<{count}xi32>"
    ));
    case.line(format!(
        "affine.for %n = 0 to {count} {{\n%element = memref.load %flat[%n] : memref<{count}xi32>"
    ));
    case.print("%element", "i32", &wanted);
    case.line("}");
}
