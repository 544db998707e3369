//! The folds of `extract` that follow the part it takes back through the ops that made its source.

use std::iter;

use isopass_ir::{Body, Fold, Mixed, MixedList, Value};
use smallvec::SmallVec;

use super::broadcast::broadcast_source;
use super::extract::read_from;
use super::position::{Window, flat_index, indices_of, known_indices};
use super::types::{Dimension, Vector, any_scalable};
use super::{
    Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice, MAX_CHAIN, ShapeCast, Shuffle,
    Transpose,
};
use crate::tensor::producer;

/// A value, and the position in it, at which the same part lies.
type Place = (Value, MixedList);

fn place(value: Value, indices: impl IntoIterator<Item = i64>) -> Place {
    (value, indices.into_iter().collect())
}

/// Folds a regular `extract`.
pub(super) fn look_through_source(extract: Extract<'_>) -> Fold {
    let at_known_position = || {
        let indices = known_indices(&extract.position())?;
        let finders = [
            in_extracted,
            behind_inserts_and_transposes,
            in_shuffled,
            in_reshaped,
            in_sliced,
            in_inserted_slice,
            in_list,
        ];
        finders.iter().find_map(|find| find(extract, &indices))
    };
    match in_repeated(extract).or_else(at_known_position) {
        Some((value, _)) if extract.type_of(value) == extract.type_of(extract.result()) => value.into(),
        Some((value, position)) if value != extract.source() => read_from(value, position),
        _ => Fold::Unchanged,
    }
}

/// The leading dimensions of a value, if the remaining ones are those of the extracted part.
fn indexed_dims(extract: Extract<'_>, value: Value) -> Option<Vec<Dimension>> {
    let [whole, part] = [value, extract.result()].map(|value| Vector::of(extract.body, value).dims);
    whole.strip_suffix(&part[..]).map(<[Dimension]>::to_vec)
}

fn in_repeated(extract: Extract<'_>) -> Option<Place> {
    let original = broadcast_source(extract.body, extract.source())?;
    let (dims, position) = (indexed_dims(extract, original)?, extract.position());
    let entries = &position[position.len() - dims.len()..];
    let entry = |(dim, &entry)| if dim == Dimension::UNIT { Mixed::Static(0) } else { entry };
    Some((original, iter::zip(dims, entries).map(entry).collect()))
}

fn in_extracted(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let first = producer(&extract, extract.source(), Extract::of).filter(|first| first.is_regular())?;
    let leading = known_indices(&first.position())?;
    Some(place(first.source(), leading.iter().chain(indices).copied()))
}

/// What an `extract` asks of one dimension of some vector.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// One index.
    Index(i64),
    /// All of it, as this dimension of the result.
    All(usize),
}

/// Follows the part back through transposes, and through inserts that put nothing into it.
///
/// `extract [2]` of a matrix wants `[Index(2), All(0)]`. Of what a `transpose [1, 0]` made that from, it wants
/// `[All(0), Index(2)]`: a column, which no `extract` gives. A second transpose may make it a row again.
fn behind_inserts_and_transposes(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let (body, mut value) = (extract.body, extract.source());
    let whole_dims = (0..Vector::of(body, extract.result()).rank()).map(Wanted::All);
    let mut wanted: SmallVec<[Wanted; 4]> =
        indices.iter().copied().map(Wanted::Index).chain(whole_dims).collect();
    for _ in 0..MAX_CHAIN {
        if let Some(transpose) = Transpose::defining(body, value) {
            for (old, entry) in iter::zip(transpose.order()?, wanted.clone()) {
                wanted[old] = entry;
            }
            value = transpose.vector();
        } else if let Some(insert) = Insert::defining(body, value) {
            let written = known_indices(&insert.position())?;
            let pairs = || iter::zip(&wanted, &written);
            if pairs().any(|(wanted, written)| matches!(wanted, Wanted::Index(index) if index != written)) {
                value = insert.dest();
                continue;
            }
            let is_inside = pairs().all(|(wanted, _)| matches!(wanted, Wanted::Index(_)));
            (is_inside && insert.is_regular()).then_some(())?;
            return as_place(insert.value_to_store(), &wanted[written.len()..]);
        } else {
            return as_place(value, &wanted).filter(|_| value != extract.source());
        }
    }
    None
}

/// The position, if the indices come first and the whole dimensions follow in order.
fn as_place(value: Value, wanted: &[Wanted]) -> Option<Place> {
    let index = |entry: &Wanted| if let Wanted::Index(index) = *entry { Some(index) } else { None };
    let found = place(value, wanted.iter().map_while(index));
    let rest = &wanted[found.1.len()..];
    rest.iter().enumerate().all(|(number, &entry)| entry == Wanted::All(number)).then_some(found)
}

fn in_shuffled(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let shuffle = Shuffle::defining(extract.body, extract.source())?;
    let (&[index], &[first]) = (indices, &Vector::of(extract.body, shuffle.v1()).dims[..]) else {
        return None;
    };
    let chosen = shuffle.mask_entry(index as usize)?;
    Some(if chosen < first.size {
        place(shuffle.v1(), [chosen])
    } else {
        place(shuffle.v2(), [chosen - first.size])
    })
}

fn in_reshaped(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let original = ShapeCast::defining(extract.body, extract.source())?.source();
    let (before, after) = (indexed_dims(extract, original)?, indexed_dims(extract, extract.source())?);
    (!any_scalable(&before) && !any_scalable(&after)).then_some(())?;
    let [before, after] = [before, after].map(|dims| dims.iter().map(|dim| dim.size).collect::<Vec<_>>());
    Some(place(original, indices_of(flat_index(indices.iter().copied(), &after), &before)))
}

fn in_sliced(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let slice = ExtractStridedSlice::defining(extract.body, extract.source())?;
    indexed_dims(extract, slice.source())?;
    Some(place(
        slice.source(),
        iter::zip(indices, slice.window().offsets).map(|(index, offset)| index + offset),
    ))
}

fn in_inserted_slice(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let body: &Body = extract.body;
    InsertStridedSlice::defining(body, extract.source())?;
    let window = Window::at(indices, &Vector::of(body, extract.source()).shape());
    let (inserted, offsets) = InsertStridedSlice::find_holder(body, extract.source(), &window)?;
    let indexed = indexed_dims(extract, inserted)?.len();
    Some(place(inserted, offsets[indices.len() - indexed..indices.len()].iter().copied()))
}

fn in_list(extract: Extract<'_>, indices: &[i64]) -> Option<Place> {
    let listed = FromElements::defining(extract.body, extract.source())?;
    let shape = Vector::of(extract.body, extract.source()).shape();
    (indices.len() == shape.len()).then_some(())?;
    Some(place(listed.elements().get(flat_index(indices.iter().copied(), &shape))?, []))
}
