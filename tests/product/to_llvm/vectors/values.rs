//! Ops that rearrange or reduce vectors.

use fastrand::Rng;

use super::array::{Array, joined, map, pick, positions, random_shape, shuffled};
use super::{Case, Generator};

pub(super) const GENERATORS: [Generator; 11] = [
    broadcast,
    transpose,
    shape_cast,
    slices,
    masks,
    interleave,
    shuffle,
    contract,
    outer_product,
    multi_reduction,
    scan,
];

/// A kind of reduction, an element that it suits, and what it computes.
type Kind = (&'static str, &'static str, fn(i64, i64) -> i64);

const KINDS: [Kind; 10] = [
    ("add", "i32", |a, b| a + b),
    ("add", "f32", |a, b| a + b),
    ("minsi", "i32", i64::min),
    ("maxsi", "i32", i64::max),
    ("minui", "i32", |a, b| if (a as u32) < (b as u32) { a } else { b }),
    ("and", "i32", |a, b| a & b),
    ("xor", "i32", |a, b| a ^ b),
    ("mul", "i32", |a, b| (a as i32).wrapping_mul(b as i32).into()),
    ("minnumf", "f32", i64::min),
    ("maximumf", "f32", i64::max),
];

fn random_array(rng: &mut Rng) -> Array {
    let rank = rng.usize(1..=3);
    let shape = random_shape(rng, rank);
    Array::random(rng, &shape)
}

/// Writes `%r = op %a ... : source to result`, and prints it.
fn convert(case: &mut Case, op: &str, source: &Array, wanted: &Array) {
    let (from, to) = (case.vector("a", source, "i32"), wanted.vector_type("i32"));
    case.line(format!("%r = vector.{op} : {from} to {to}"));
    case.print("%r", &to, wanted);
}

fn broadcast(rng: &mut Rng, case: &mut Case) {
    let shape = random_array(rng).shape;
    let added = rng.usize(..=shape.len());
    let kept: Vec<i64> = shape[added..].iter().map(|&size| if rng.bool() { size } else { 1 }).collect();
    let source = Array::random(rng, &kept);
    let origin =
        |at: &[i64]| at[added..].iter().zip(&kept).map(|(index, size)| index % size).collect::<Vec<_>>();
    convert(case, "broadcast %a", &source, &Array::from_fn(&shape, |at| source.get(&origin(at))));
}

fn transpose(rng: &mut Rng, case: &mut Case) {
    let source = random_array(rng);
    let order = shuffled(rng, source.shape.len());
    let mut wanted = Array::from_fn(&pick(&source.shape, &order), |_| 0);
    positions(&source.shape).iter().for_each(|at| wanted.set(&pick(at, &order), source.get(at)));
    convert(case, &format!("transpose %a, {order:?}"), &source, &wanted);
}

fn shape_cast(rng: &mut Rng, case: &mut Case) {
    let [from, to] = [(); 2].map(|()| {
        let mut shape = vec![1; rng.usize(1..=3)];
        let rank = shape.len();
        [2, 2, 3, 3].into_iter().for_each(|factor| shape[rng.usize(..rank)] *= factor);
        shape
    });
    let source = Array::random(rng, &from);
    convert(case, "shape_cast %a", &source, &Array { shape: to, data: source.data.clone() });
}

fn slices(rng: &mut Rng, case: &mut Case) {
    let source = random_array(rng);
    let offsets: Vec<i64> = source.shape.iter().map(|&size| rng.i64(0..size)).collect();
    let sizes: Vec<i64> =
        source.shape.iter().zip(&offsets).map(|(size, offset)| rng.i64(1..=size - offset)).collect();
    let shifted =
        |at: &[i64]| at.iter().zip(&offsets).map(|(index, offset)| index + offset).collect::<Vec<_>>();
    let ones = vec![1; sizes.len()];
    let op =
        format!("extract_strided_slice %a {{offsets = {offsets:?}, sizes = {sizes:?}, strides = {ones:?}}}");
    convert(case, &op, &source, &Array::from_fn(&sizes, |at| source.get(&shifted(at))));

    let dropped = rng.usize(..sizes.len());
    let (part, mut wanted) = (Array::random(rng, &sizes[dropped..]), source.clone());
    for at in positions(&part.shape) {
        wanted.set(&shifted(&[&vec![0; dropped][..], &at].concat()), part.get(&at));
    }
    let (from, to, ones) = (case.vector("b", &part, "i32"), source.vector_type("i32"), &ones[dropped..]);
    case.line(format!("%s = vector.insert_strided_slice %b, %a {{offsets = {offsets:?}, strides = {ones:?}}} : {from} into {to}"));
    case.print("%s", &to, &wanted);
}

fn masks(rng: &mut Rng, case: &mut Case) {
    let shape = random_array(rng).shape;
    let below = |bounds: &[i64]| {
        Array::from_fn(&shape, |at| at.iter().zip(bounds).all(|(index, bound)| index < bound).into())
    };
    let unusual = [-1, 1 << 32, 2 - (1 << 32)];
    let bounds: Vec<i64> = shape
        .iter()
        .map(|&size| if rng.bool() { rng.i64(1..=size) } else { unusual[rng.usize(..3)] })
        .collect();
    ["i", "j", "k"].into_iter().zip(&bounds).for_each(|(name, &bound)| case.index(name, bound));
    let ty = below(&bounds).vector_type("i1");
    case.line(format!("%r = vector.create_mask {} : {ty}", ["%i", "%j", "%k"][..shape.len()].join(", ")));
    case.print("%r", &ty, &below(&bounds));
    let bounds: Vec<i64> = shape.iter().map(|&size| rng.i64(1..=size)).collect();
    case.line(format!("%s = vector.constant_mask {bounds:?} : {ty}"));
    case.print("%s", &ty, &below(&bounds));
}

fn interleave(rng: &mut Rng, case: &mut Case) {
    let even = random_array(rng);
    let odd = Array::random(rng, &even.shape);
    let data = even.data.iter().zip(&odd.data).flat_map(|(&even, &odd)| [even, odd]).collect();
    let mut both = Array { shape: even.shape.clone(), data };
    *both.shape.last_mut().unwrap() *= 2;
    let (half, whole) = (case.vector("a", &even, "i32"), case.vector("c", &both, "i32"));
    case.vector("b", &odd, "i32");
    case.line(format!("%r = vector.interleave %a, %b : {half} -> {whole}"));
    case.line(format!("%s, %t = vector.deinterleave %c : {whole} -> {half}"));
    case.print("%r", &whole, &both);
    case.print("%s", &half, &even);
    case.print("%t", &half, &odd);
}

fn shuffle(rng: &mut Rng, case: &mut Case) {
    let first = random_array(rng);
    let with_length = |length| [&[length], &first.shape[1..]].concat();
    let length = rng.i64(1..=4);
    let second = Array::random(rng, &with_length(length));
    let both =
        Array { shape: with_length(first.shape[0] + length), data: [&first.data[..], &second.data].concat() };
    let picks: Vec<i64> = (0..3).map(|_| rng.i64(0..both.shape[0])).collect();
    let wanted =
        Array::from_fn(&with_length(3), |at| both.get(&[&[picks[at[0] as usize]], &at[1..]].concat()));
    let (a, b) = (case.vector("a", &first, "i32"), case.vector("b", &second, "i32"));
    case.line(format!("%r = vector.shuffle %a, %b {picks:?} : {a}, {b}"));
    case.print("%r", &wanted.vector_type("i32"), &wanted);
}

/// Combines a term for each point of some loops into `%acc`, along `kept` of them, perhaps under a mask. `op` gets the
/// type of the result.
fn accumulate(
    (rng, case): (&mut Rng, &mut Case),
    (_, element, combine): Kind,
    (extents, kept): (&[i64], &[usize]),
    term: impl Fn(&[i64]) -> i64,
    op: impl Fn(&str) -> String,
) {
    let mut sums = Array::random(rng, &pick(extents, kept));
    let ty = if kept.is_empty() {
        let suffix = if element == "f32" { ".0" } else { "" };
        case.arguments.push(("acc", element.to_owned(), format!("{}{suffix}", sums.data[0])));
        element.to_owned()
    } else {
        case.vector("acc", &sums, element)
    };
    let mask = rng.bool().then(|| Array::random_mask(rng, extents));
    for at in positions(extents).iter().filter(|at| mask.as_ref().is_none_or(|mask| mask.get(at) == 1)) {
        sums.set(&pick(at, kept), combine(sums.get(&pick(at, kept)), term(at)));
    }
    let text = match mask.map(|mask| case.mask(&mask)) {
        Some(mask) => format!("vector.mask %mask {{ {} }} : {mask} -> {ty}", op(&ty)),
        None => op(&ty),
    };
    case.line(format!("%r = {text}"));
    case.print("%r", &ty, &sums);
}

fn contract(rng: &mut Rng, case: &mut Case) {
    // Which of the two factors and the result have each loop. The first is contracted.
    let roles = [[true, true, false], [true, false, true], [false, true, true], [true, true, true]];
    let loops: Vec<[bool; 3]> =
        (0..rng.usize(1..=4)).map(|number| roles[if number == 0 { 0 } else { rng.usize(..4) }]).collect();
    let (extents, kind) = (random_shape(rng, loops.len()), KINDS[rng.usize(..4)]);
    let [left, right, kept] = [0, 1, 2].map(|operand| {
        shuffled(rng, loops.len()).into_iter().filter(|&number| loops[number][operand]).collect::<Vec<_>>()
    });
    let [a, b] = [&left, &right].map(|along| Array::random(rng, &pick(&extents, along)));
    let narrow = if kind.1 == "i32" && rng.bool() { "i8" } else { kind.1 };
    let types = format!("{}, {}", case.vector("a", &a, narrow), case.vector("b", &b, narrow));
    let maps = joined([&left, &right, &kept].map(|along| map(loops.len(), along.iter().copied().map(Some))));
    let iterators =
        joined(loops.iter().map(|role| format!("{:?}", if role[2] { "parallel" } else { "reduction" })));
    let traits =
        format!("indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{}>", kind.0);
    let product = |at: &[i64]| a.get(&pick(at, &left)) * b.get(&pick(at, &right));
    let op = |ty: &str| format!("vector.contract {{{traits}}} %a, %b, %acc : {types} into {ty}");
    accumulate((rng, case), kind, (&extents, &kept), product, op);
}

fn outer_product(rng: &mut Rng, case: &mut Case) {
    let (extents, kind) = (random_shape(rng, 2), KINDS[rng.usize(..KINDS.len())]);
    let [a, b] = [0, 1].map(|side| Array::random(rng, &extents[side..=side]));
    let types = format!("{}, {}", case.vector("a", &a, kind.1), case.vector("b", &b, kind.1));
    let op =
        |_: &str| format!("vector.outerproduct %a, %b, %acc {{kind = #vector.kind<{}>}} : {types}", kind.0);
    accumulate((rng, case), kind, (&extents, &[0, 1]), |at| a.get(&at[..1]) * b.get(&at[1..]), op);
}

fn multi_reduction(rng: &mut Rng, case: &mut Case) {
    let (source, kind) = (random_array(rng), KINDS[rng.usize(..KINDS.len())]);
    let surely_reduced = rng.usize(..source.shape.len());
    let (reduced, kept): (Vec<usize>, Vec<usize>) =
        (0..source.shape.len()).partition(|&it| it == surely_reduced || rng.bool());
    let from = case.vector("a", &source, kind.1);
    let op = |ty: &str| format!("vector.multi_reduction <{}>, %a, %acc {reduced:?} : {from} to {ty}", kind.0);
    accumulate((rng, case), kind, (&source.shape, &kept), |at| source.get(at), op);
}

fn scan(rng: &mut Rng, case: &mut Case) {
    let (source, (kind, element, combine)) = (random_array(rng), KINDS[rng.usize(..KINDS.len())]);
    let (along, is_inclusive) = (rng.usize(..source.shape.len()), rng.bool());
    let others: Vec<usize> = (0..source.shape.len()).filter(|&it| it != along).collect();
    let initial = Array::random(rng, &pick(&source.shape, &others));
    let mut last = initial.clone();
    let totals = Array::from_fn(&source.shape, |at| {
        let term = |index| source.get(&[&at[..along], &[index], &at[along + 1..]].concat());
        let first = (!is_inclusive).then(|| initial.get(&pick(at, &others)));
        let total = first
            .into_iter()
            .chain((0..at[along] + i64::from(is_inclusive)).map(term))
            .reduce(combine)
            .unwrap();
        last.set(&pick(at, &others), total);
        total
    });
    let (whole, part) = (case.vector("a", &source, element), case.vector("b", &initial, element));
    let settings = format!("inclusive = {is_inclusive}, reduction_dim = {along} : i64");
    case.line(format!("%r, %s = vector.scan <{kind}>, %a, %b {{{settings}}} : {whole}, {part}"));
    case.print("%r", &whole, &totals);
    case.print("%s", &part, &last);
}
