//! Random schedules tile and fuse random programs, which must go on computing the same.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use fastrand::Rng;
use isopass::ir::text::{self, ReadOptions};
use isopass::ir::{Body, Context, InOrder, WalkOrder};
use isopass::lowering::tiling::Tileable;
use isopass::runtime::Pipeline;

use super::super::{SkipSome, printed, run};
use super::{ARGUMENTS, evaluate, generate};

#[test]
fn schedules_keep_what_linalg_ops_compute() {
    check(generate::linalg::function, 100);
}

#[test]
fn schedules_keep_what_is_packed_and_unpacked() {
    check(repacking, 60);
}

#[test]
fn functions_are_tiled_alike_on_any_number_of_threads() {
    let ctx = isopass::context();
    let functions: String =
        (0..12).map(|seed| repacking(seed).replace("@main", &format!("@f{seed}"))).collect();
    let steps = r#"%all = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !op
        %tile, %loops:2 = transform.structured.fuse %all tile_sizes [2, 3] : (!op) -> (!op, !op, !op)
        transform.annotate %loops#1 "inner" : !op"#;
    let before = read(&ctx, &with_script(&functions, steps));
    let [one, four] = [1, 4].map(|threads| printed(&run(&interpreter(&ctx), &before, threads, None)));
    assert_eq!(one.matches("{inner}").count(), 12);
    assert_eq!(one, four);
}

fn check(function: fn(u64) -> String, seeds: u64) {
    let ctx = isopass::context();
    let seeds = seeds * std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse::<u64>().unwrap());
    let (pipeline, mut tiled, mut failed) = (interpreter(&ctx), 0, Vec::new());
    for seed in 0..seeds {
        let function = function(seed);
        let plain = read(&ctx, &function);
        let wanted = evaluate::function(&plain).unwrap_or_else(|fault| panic!("{fault}\n{function}"));
        let source = with_script(&function, &schedule(&mut Rng::with_seed(seed), &loop_counts(&plain)));
        let gate = seed.is_multiple_of(8).then(|| Arc::new(SkipSome { seed, skipped: AtomicUsize::new(0) }));
        let attempt = AssertUnwindSafe(|| {
            let after = run(&pipeline, &read(&ctx, &source), 1, gate);
            assert_eq!(evaluate::function(&after).as_ref(), Ok(&wanted));
            tiled += u64::from(printed(&after).contains("= scf.for"));
        });
        if catch_unwind(attempt).is_err() {
            eprintln!("// seed {seed}\n{source}\n// -----");
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
    assert!(2 * tiled > seeds, "only {tiled} programs were tiled");
}

fn interpreter(ctx: &Context) -> Pipeline {
    Pipeline::parse("builtin.module(transform-interpreter)", &isopass::pass_registry(), ctx).unwrap()
}

fn read(ctx: &Context, source: &str) -> Body {
    let read = text::read(ctx, source.as_bytes(), &ReadOptions::default(), &InOrder);
    read.unwrap_or_else(|error| panic!("{error:?}\n{source}")).body
}

/// The script goes on after a step that is refused.
fn with_script(functions: &str, steps: &str) -> String {
    format!(
        "!op = !transform.any_op
         module attributes {{transform.with_named_sequence}} {{
           {functions}
           transform.named_sequence @__transform_main(%module: !op) {{
             transform.sequence %module : !op failures(suppress) {{
             ^bb0(%root: !op):
               {steps}
             }}
             transform.yield
           }}
         }}"
    )
}

/// How many loops each op has that can be tiled, in the order in which a script finds them.
fn loop_counts(module: &Body) -> Vec<usize> {
    let (body, function) = module.resolve(module.children(module.root()).next().unwrap());
    let count = |op| Some((Tileable::of(body, op)?.loops)(body, op).map_or(1, |loops| loops.len()));
    body.walk(function, WalkOrder::Post).filter_map(count).collect()
}

fn handles(count: usize) -> String {
    vec!["!op"; count].join(", ")
}

/// Goes through the ops from the last. Each is tiled, or fused into the latest loop, or left.
fn schedule(rng: &mut Rng, loop_counts: &[usize]) -> String {
    let count = loop_counts.len();
    if count == 0 {
        return String::new();
    }
    let mut steps = format!(
        "%all = transform.structured.match interface{{TilingInterface}} in %root : (!op) -> !op
         %op:{count} = transform.split_handle %all : (!op) -> ({})\n",
        handles(count)
    );
    let mut latest_loop = None;
    for (number, &loops) in loop_counts.iter().enumerate().rev().filter(|&(_, &loops)| loops > 0) {
        let op = format!("%op#{number}");
        match &latest_loop {
            Some(containing) if rng.u8(..3) > 0 => {
                // A refused tiling leaves its handle empty, and then this has no round.
                let fuse = format!("transform.structured.fuse_into_containing_op {op} into %loop");
                let round = format!("^bb0(%loop: !op): {fuse} : (!op, !op) -> (!op, !op)");
                writeln!(steps, "transform.foreach {containing} : !op {{ {round} }}").unwrap();
            }
            _ if rng.u8(..4) == 0 => {}
            _ => {
                steps += &tiling(rng, &op, &format!("%tiled{number}"), loops);
                latest_loop = Some(format!("%tiled{number}#1"));
                if rng.u8(..4) == 0 {
                    steps += &tiling(rng, &format!("%tiled{number}#0"), &format!("%again{number}"), loops);
                }
            }
        }
    }
    steps
}

fn tiling(rng: &mut Rng, op: &str, name: &str, loops: usize) -> String {
    let mut sizes: Vec<usize> = (0..loops).map(|_| if rng.bool() { 0 } else { rng.usize(1..=5) }).collect();
    sizes[rng.usize(..loops)] = rng.usize(1..=4);
    let mut order: Vec<usize> = (0..loops).collect();
    rng.shuffle(&mut order);
    let tiled = sizes.iter().filter(|&&size| size > 0).count();
    let cleanup = if rng.bool() { "apply_cleanup" } else { "plain" };
    let (step, loops) = match rng.u8(..6) {
        0 => (format!("tile_using_for {op} tile_sizes {sizes:?} interchange = {order:?}"), tiled),
        1 => (format!("tile_using_forall {op} tile_sizes {sizes:?}"), 1),
        2 => (format!("tile_using_forall {op} num_threads {sizes:?}"), 1),
        3 => (format!("fuse {op} tile_sizes {sizes:?} {{use_forall, {cleanup}}}"), 1),
        _ => (format!("fuse {op} tile_sizes {sizes:?} interchange {order:?} {{{cleanup}}}"), tiled),
    };
    format!("{name}:{} = transform.structured.{step} : (!op) -> ({})\n", loops + 1, handles(loops + 1))
}

/// Pads a matrix, packs it, squares the elements, unpacks it and cuts a corner off.
fn repacking(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let [rows, columns, high, wide] = [7, 7, 4, 4].map(|most| rng.usize(1..=most));
    let [above, below, left] = [(); 3].map(|()| rng.usize(..4));
    let (all_rows, all_columns) = (above + rows + below, left + columns);
    let (mut blocks, mut order) = ([all_rows.div_ceil(high), all_columns.div_ceil(wide)], [0, 1]);
    if rng.bool() {
        blocks.reverse();
        order.reverse();
    }
    let (skipped, arguments) = (rng.usize(..all_rows), (0..ARGUMENTS).map(|it| format!("%n{it}: index")));
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    let source = format!("tensor<{rows}x{columns}xindex>");
    let plain = format!("tensor<{all_rows}x{all_columns}xindex>");
    let packed = format!("tensor<{}x{}x{high}x{wide}xindex>", blocks[0], blocks[1]);
    let (kept, layout) = (
        all_rows - skipped,
        format!("outer_dims_perm = {order:?} inner_dims_pos = [0, 1] inner_tiles = [{high}, {wide}]"),
    );
    let rest = format!("tensor<{kept}x{all_columns}xindex>");
    format!(
        "func.func @main({arguments}) -> {rest} {{
           %source = tensor.generate {{
           ^bb0(%i: index, %j: index):
             %place = affine.apply affine_map<(i, j) -> (10 * i + j + 10)>(%i, %j)
             tensor.yield %place : index
           }} : {source}
           %padded = tensor.pad %source low[{above}, {left}] high[{below}, 0] {{
           ^bb0(%i: index, %j: index):
             tensor.yield %n3 : index
           }} : {source} to {plain}
           %blocks = tensor.empty() : {packed}
           %packed = linalg.pack %padded padding_value(%n4 : index) {layout} into %blocks : {plain} -> {packed}
           %squares = linalg.map {{ arith.muli }} ins(%packed, %packed : {packed}, {packed}) outs(%blocks : {packed})
           %unpacked = linalg.unpack %squares {layout} into %padded : {packed} -> {plain}
           %rest = tensor.extract_slice %unpacked[{skipped}, 0] [{kept}, {all_columns}] [1, 1] : {plain} to {rest}
           %copy = linalg.copy ins(%rest : {rest}) outs(%rest : {rest}) -> {rest}
           return %copy : {rest}
         }}\n"
    )
}
