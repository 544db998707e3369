//! Shapes that would take quadratic time if they were rewritten a step at a time. Rewrites are counted, not timed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use isopass::prelude::*;

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn function(name: &str, body: &str) -> String {
    format!("func.func {name}(%x: i64, %c: i1, %m: memref<i64>, %n: index) -> i64 {{\n{body}\n}}\n")
}

fn compiled(source: &str, passes: &str) -> String {
    Compiler::new().compile(source, &format!("builtin.module({passes})")).unwrap().ir
}

/// A loop in which lane 0 gets a load and each other lane what `shifted` makes of the one before it.
fn shift_register(lanes: usize, start: &str, shifted: &str, tail: &str) -> String {
    let (carried, types) = (list(lanes, |k| format!("%a{k} = {start}")), list(lanes, |_| "i64".into()));
    let steps =
        lines(lanes - 1, |k| format!("%b{} = {} : i64", k + 1, shifted.replace('#', &format!("%a{k}"))));
    let yielded = list(lanes, |k| format!("%b{k}"));
    let body = format!(
        "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n%three = arith.constant 3 : i64
         %r:{lanes} = scf.for %i = %zero to %n step %one iter_args({carried}) -> ({types}) {{
           %b0 = memref.load %m[] : memref<i64>\n{steps}scf.yield {yielded} : {types}
         }}\n{tail}"
    );
    function("@f", &body)
}

#[test]
fn a_chain_of_dead_lanes_goes_in_one_rewrite() {
    let source = shift_register(200, "%x", "arith.muli #, #", "return %r#99 : i64");
    let ir = compiled(&source, "canonicalize{max-iterations=1 max-num-rewrites=1}");
    assert!(ir.contains(":100 = scf.for"), "{ir}");
    assert_eq!(ir.matches("arith.muli").count(), 99);
}

#[test]
fn a_dead_lane_keeps_an_op_with_an_effect_and_what_that_uses() {
    let source =
        shift_register(40, "%x", "memref.atomic_rmw addi #, %m[] : (i64, memref<i64>) ->", "return %x : i64");
    let ir = compiled(&source.replace("-> : i64", "-> i64"), "canonicalize");
    assert!(ir.contains(":39 = scf.for"), "{ir}");
    assert_eq!(ir.matches("atomic_rmw").count(), 39);
}

#[test]
fn sccp_follows_a_wide_loop_to_its_last_lane() {
    let tail = "return %r#199 : i64";
    let varying = compiled(&shift_register(200, "%three", "arith.andi #, #", tail), "sccp");
    assert!(varying.contains("#199 : i64"), "{varying}");
    let source = shift_register(200, "%three", "arith.andi #, #", tail);
    let steady =
        compiled(&source.replace("memref.load %m[] : memref<i64>", "arith.constant 3 : i64"), "sccp");
    assert!(steady.contains("return %c3_i64"), "{steady}");
}

#[test]
fn a_long_run_of_conditionals_is_joined_in_one_rewrite_and_in_order() {
    let step = |k: usize| {
        format!(
            "%v{} = scf.if %c -> i64 {{\n%t = arith.muli %v{k}, %x {{step = {k}}} : i64\nmemref.store %t, %m[] : memref<i64>
             scf.yield %t : i64\n}} else {{\n%e = memref.load %m[] : memref<i64>\nscf.yield %e : i64\n}}",
            k + 1
        )
    };
    let body = format!("%v0 = memref.load %m[] : memref<i64>\n{}return %v100 : i64", lines(100, step));
    let ir = compiled(&function("@f", &body), "canonicalize{max-iterations=1 max-num-rewrites=1}");
    assert_eq!(ir.matches("scf.if").count(), 1);
    // The load is %0 and the conditional %1, so the product of step k is %(k + 2).
    for k in 1..100 {
        assert!(ir.contains(&format!("%{} = arith.muli %{}, %arg0 {{step = {k} :", k + 2, k + 1)), "{ir}");
    }
}

#[test]
fn a_chain_that_folds_away_does_so_from_the_bottom_too() {
    let step = |k: usize| {
        format!("%v{0} = arith.addi %v{k}, %zero : i64\nmemref.store %v{0}, %m[] : memref<i64>", k + 1)
    };
    let start = "%zero = arith.constant 0 : i64\n%v0 = arith.muli %x, %x : i64";
    let source = function("@f", &format!("{start}\n{}return %v300 : i64", lines(300, step)));
    let ir = compiled(&source, "canonicalize{top-down=false max-iterations=1}");
    assert_eq!((ir.matches("arith.").count(), ir.matches("store %0,").count()), (1, 300), "{ir}");
}

/// `@g0` calls `@g1` and so on, and each multiplies first. `call_attribute` goes on the call in `@g{at}`.
fn call_chain(length: usize, at: usize, call_attribute: &str) -> String {
    let calling = |name: &str, callee: usize, attribute: &str| {
        let call = format!("@g{callee}(%y, %c, %m, %n) {attribute} : (i64, i1, memref<i64>, index) -> i64");
        function(name, &format!("%y = arith.muli %x, %x : i64\n%r = func.call {call}\nreturn %r : i64"))
    };
    let links = lines(length, |k| {
        calling(&format!("private @g{k}"), k + 1, if k == at { call_attribute } else { "" })
    });
    links + &function(&format!("private @g{length}"), "return %x : i64") + &calling("@f", 0, "")
}

#[test]
fn a_long_chain_of_calls_is_inlined_without_copying_it_at_each_link() {
    let seen = Arc::new(AtomicUsize::new(0));
    let total = Arc::clone(&seen);
    let count = PassDef::from_fn("count", "", move |cx| {
        total.fetch_add(cx.body().op_count(), Ordering::Relaxed);
        Ok(())
    });
    let pipeline = "builtin.module(inline{default-pipeline=count})";
    let ir = Compiler::new().with_pass(count).compile(&call_chain(400, 0, ""), pipeline).unwrap().ir;
    assert_eq!((ir.matches("func.func").count(), ir.matches("arith.muli").count()), (1, 401));
    assert!(seen.load(Ordering::Relaxed) < 10 * 400, "{seen:?} ops were simplified");
}

#[test]
fn a_call_that_stays_in_a_long_chain_leaves_the_rest_inlined() {
    let ir = compiled(&call_chain(100, 30, "{no_inline}"), "inline");
    let counts = ["func.func", "call @g31", "arith.muli"].map(|text| ir.matches(text).count());
    assert_eq!(counts, [2, 1, 101], "{ir}");
}

#[test]
fn two_like_chains_of_blocks_merge_in_one_sweep() {
    let chain = |side: &str| {
        let link = |k| {
            format!("^{side}{k}:\nmemref.store %x, %m[] : memref<i64>\ncf.cond_br %w, ^{side}{}, ^out", k + 1)
        };
        lines(50, link) + &format!("^{side}50:\nreturn %q : i64\n")
    };
    let body = format!(
        "%q = memref.load %m[] : memref<i64>\n%w = arith.cmpi eq, %q, %x : i64\ncf.cond_br %c, ^a0, ^b0
         {}{}^out:\nmemref.store %q, %m[] : memref<i64>\nreturn %x : i64",
        chain("a"),
        chain("b")
    );
    let source = function("@f", &body);
    let stores = |passes| compiled(&source, passes).matches("memref.store %arg0").count();
    assert_eq!(stores("canonicalize{region-simplify=aggressive max-iterations=1}"), 50);
    assert_eq!(stores("canonicalize"), 100);
}

#[test]
fn a_body_that_outgrows_its_handles_is_an_error() {
    let widen = PassDef::from_fn("widen", "", |cx| {
        let body = cx.body_mut();
        let first = body.first_inside(body.root()).unwrap();
        let mut spec = body.spec_of(first);
        spec.results = std::iter::repeat_n(Type::I1, 1 << 23).collect();
        Rewriter::before(body, first).add(&spec);
        Ok(())
    });
    let source = function("@f", "return %x : i64");
    let error =
        Compiler::new().with_pass(widen).compile(&source, "any(func.func(widen))").unwrap_err().to_string();
    assert!(error.contains("1:1: error: the IR outgrew the limit of 8388607 results"), "{error}");
}

#[derive(Default)]
struct Attempts(AtomicUsize);

impl Observer for Attempts {
    fn interest(&self) -> Interest {
        Interest::none().with_tag(Tag::APPLY_PATTERN)
    }

    fn after_execute(&self, _: &mut Event<'_>, _: &Outcome<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// How many patterns the passes try, and what they make.
fn attempts(source: &str, passes: &str) -> (usize, String) {
    let (compiler, attempts) = (Compiler::new(), Arc::new(Attempts::default()));
    compiler.runtime().add_observer(attempts.clone());
    let ir = compiler.compile(source, &format!("builtin.module({passes})")).unwrap().ir;
    (attempts.0.load(Ordering::Relaxed), ir)
}

/// Checks that a shape of twice the size has about twice as many patterns tried on it, and gives what becomes of that.
#[track_caller]
fn tried_linearly(size: usize, shape: impl Fn(usize) -> String, passes: &str) -> String {
    let [(usual, _), (doubled, ir)] = [size, 2 * size].map(|size| attempts(&shape(size), passes));
    assert!(usual > 0 && 2 * doubled < 5 * usual, "{usual} attempts, and then {doubled}");
    ir
}

#[test]
fn a_value_leaves_a_deep_nest_without_the_nest_being_revisited_at_each_level() {
    let nest = |depth| {
        let enter =
            |k| format!("%r{k} = scf.for %i{k} = %z to %n step %n iter_args(%a{} = %a{k}) -> i64 {{", k + 1);
        let leave = |k| format!("scf.yield %r{} : i64\n}}", depth - 1 - k);
        let body = format!(
            "%z = arith.constant 1 : index\n%a0 = arith.muli %x, %x : i64\n{}\
             memref.store %a{depth}, %m[] : memref<i64>\nscf.yield %a{depth} : i64\n}}\n{}return %r0 : i64",
            lines(depth, enter),
            lines(depth - 1, leave)
        );
        function("@f", &body)
    };
    let ir = tried_linearly(80, nest, "canonicalize");
    assert!(ir.contains("memref.store %0,") && !ir.contains("iter_args"), "{ir}");
}

#[test]
fn a_wide_loop_is_not_revisited_for_each_operand_that_changes() {
    let source = |lanes| {
        let (carried, types) = (list(lanes, |k| format!("%a{k} = %x")), list(lanes, |_| "i64".into()));
        let body = format!(
            "%z = arith.constant 1 : index\n%zero = arith.constant 0 : i64
             %r:{lanes} = scf.for %i = %z to %n step %n iter_args({carried}) -> ({types}) {{
             {}scf.yield {} : {types}\n}}\n{}return %x : i64",
            lines(lanes, |k| format!("%b{k} = memref.load %m[] : memref<i64>")),
            list(lanes, |k| format!("%b{k}")),
            lines(lanes, |k| format!(
                "%s{k} = arith.addi %r#{k}, %zero : i64\nmemref.store %s{k}, %m[] : memref<i64>"
            ))
        );
        function("@f", &body)
    };
    let passes = "canonicalize{enable-patterns=RemoveDuplicateSuccessorInputUses}";
    let [(usual, _), (doubled, ir)] = [100, 200].map(|lanes| attempts(&source(lanes), passes));
    assert!(usual == doubled && !ir.contains("addi"), "{usual} attempts, and then {doubled}");
}

/// A chain of ops on a dynamic tensor, with the size of each link stored. `init` defines `%init#`, where `#` counts the links.
fn sized_chain(length: usize, init: &str) -> String {
    let link = |k: usize| {
        format!(
            "%size{k} = tensor.dim %link{k}, %z : tensor<?xf32>\nmemref.store %size{k}, %m[] : memref<index>\n{}
             %link{} = linalg.exp ins(%link{k} : tensor<?xf32>) outs(%init{k} : tensor<?xf32>) -> tensor<?xf32>",
            init.replace('#', &k.to_string()),
            k + 1
        )
    };
    let start = "func.func @f(%link0: tensor<?xf32>, %m: memref<index>) {\n%z = arith.constant 0 : index";
    format!("{start}\n{}return\n}}", lines(length, link))
}

#[test]
fn the_sizes_along_a_chain_of_tensors_are_not_each_followed_to_its_start() {
    let in_place = |length| sized_chain(length, "").replace("%init", "%link");
    let into_empty = |length| sized_chain(length, "%init# = tensor.empty(%size#) : tensor<?xf32>");
    let results = [
        tried_linearly(100, in_place, "canonicalize,cse"),
        tried_linearly(100, in_place, "resolve-shaped-type-result-dims,cse"),
        tried_linearly(100, into_empty, "resolve-shaped-type-result-dims,cse"),
    ];
    for ir in results {
        assert!(ir.contains("%dim = tensor.dim %arg0,") && !ir.contains("linalg"), "{ir}");
        assert_eq!(ir.matches("store %dim,").count(), 200);
    }
}
