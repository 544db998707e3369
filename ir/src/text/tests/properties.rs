//! Properties of random types and attributes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::reprint;
use crate::text::PrintOptions;
use crate::{AffineExpr, AffineOp, AttrKind, Context};

fn attribute() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        (any::<i16>(), 16..200).prop_map(|(value, width)| format!("{value} : i{width}")),
        (any::<u16>(), select(&["f16", "bf16", "tf32", "f32"][..]))
            .prop_map(|(bits, ty)| format!("{bits:#x} : {ty}")),
        vec(any::<u8>(), 0..4).prop_map(|bytes| format!(
            "\"{}\"",
            bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>()
        )),
        (vec(0..2, 0..130), 1..20)
            .prop_map(|(values, width)| format!("dense<{values:?}> : tensor<{}xi{width}>", values.len())),
        (0..3).prop_map(|id| format!("distinct[{id}]<{id}>")),
        (0..3).prop_map(|step| format!("memref<?xf32, affine_map<(i) -> (i + {step})>>")),
        Just("sparse<[[0, 1], [1, 0]], [1.5, 2.0]> : tensor<2x2xf16>".to_owned()),
    ];
    leaf.prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(|items| format!("[{}]", items.join(", "))),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{{z = {a}, \"a b\" = {b}}}")),
            inner.clone().prop_map(|encoding| format!("tensor<2x?xi1, {encoding}>")),
            inner.clone().prop_map(|part| format!("#llvm.part<{part}>")),
            inner.prop_map(|metadata| format!("loc(fused<{metadata}>[\"f\":1:2, \"n\"])")),
        ]
    })
}

const DIMS: [i64; 2] = [7, -12];
const SYMBOLS: [i64; 1] = [3];

/// An expression and its value, computed without simplifying.
fn affine() -> impl Strategy<Value = (AffineExpr, i64)> {
    let constant = |value| (AffineExpr::constant(value), value);
    let symbol = Just((AffineExpr::symbol(0), SYMBOLS[0]));
    let dim = (0..2u32).prop_map(|position| (AffineExpr::dim(position), DIMS[position as usize]));
    let divisor = prop_oneof![symbol.clone(), (1..5i64).prop_map(constant)];
    prop_oneof![dim, symbol, (-4..5i64).prop_map(constant)].prop_recursive(5, 24, 2, move |inner| {
        let scaling = select(&[AffineOp::Mul, AffineOp::FloorDiv, AffineOp::CeilDiv, AffineOp::Mod][..]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| (&a.0 + &b.0, a.1 + b.1)),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| (&a.0 - &b.0, a.1 - b.1)),
            (scaling, inner, divisor.clone())
                .prop_map(|(op, a, b)| (AffineExpr::binary(op, &a.0, &b.0), op.apply(a.1, b.1).unwrap())),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn printing_with_aliases_keeps_the_value(attr in attribute()) {
        let local = PrintOptions { local_scope: true, ..PrintOptions::default() };
        let text = format!("use {attr}");
        let printed = reprint(&text, &PrintOptions::default()).unwrap();
        prop_assert_eq!(reprint(&printed, &local).unwrap(), reprint(&text, &local).unwrap());
    }

    #[test]
    fn damaged_text_is_refused_or_prints_readably(attr in attribute(), at: Index, cut in 0..3usize, patch in select(&["", "<", ">", "[", ")", "\"", "-", "0", "x", ",", "#", "//", "\n"][..])) {
        let at = at.index(attr.len());
        let text = format!("use {}{patch}{}", &attr[..at], &attr[attr.len().min(at + cut)..]);
        if let Ok(printed) = reprint(&text, &PrintOptions::default()) {
            prop_assert!(reprint(&printed, &PrintOptions::default()).is_ok(), "{printed}");
        }
    }

    #[test]
    fn simplifying_and_printing_keep_the_value_of_an_expression((expr, value) in affine()) {
        let ctx = Context::new();
        let map = crate::AffineMap::new(2, 1, vec![expr]);
        let (gathered, map) = (ctx.affine_map_attr(map.simplified()), ctx.affine_map_attr(map));
        for attr in [map, gathered, ctx.parse_attr(&ctx.attr_to_string(map)).unwrap()] {
            let AttrKind::AffineMap(map) = ctx.attr_kind(attr) else { panic!("not a map") };
            prop_assert_eq!(map.evaluate(&DIMS, &SYMBOLS), Some(vec![value]));
        }
    }
}
