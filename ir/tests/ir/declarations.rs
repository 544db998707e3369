//! Ops that `ops!` declares: views, builders, families, directives, effects and lazy dialects.

use std::sync::atomic::{AtomicUsize, Ordering};

use isopass_ir::def::{AttrConstraint, Dialect, Effect, Effects, OpDirective, Traits, TypeConstraint};
use isopass_ir::{Fold, InsertPoint, Mixed, Rewriter, keywords, ops};

use super::*;

keywords! {
    enum Order {
        Rows = 0 => "rows",
        Columns = 1 => "columns",
    }
}

ops! {
    /// Copies a window
    /// of a buffer.
    ///
    /// This is not in the summary.
    op Window = "toy.window" {
        mixed sizes: static_sizes;
        operand r#in: TypeConstraint::ANY;
        prop scanOrder as Order: AttrConstraint::keyword(Order::cases("order"), Type::I32);
        optional_prop alignment as i64: AttrConstraint::I64;
        flag is_volatile;
        result out: TypeConstraint::ANY;
        .effect_on("in", Effects::READ)
        .effects_by(|window, report| {
            if window.is_volatile() {
                report(Effect::anywhere(Effects::WRITE));
            }
        })
        .infer_results(|body, spec| Some([body.ty(*spec.operands.last()?)].into_iter().collect()))
        .format("$in `` custom<DynamicIndexList>($sizes, $static_sizes) $scanOrder \
                 (custom<Aligned>($alignment)^ `bytes`)? attr-dict `:` type($in)")
    }

    family Binary {
        operand lhs: TypeConstraint::ANY;
        operand rhs: TypeConstraint::ANY;
        result result: TypeConstraint::ANY;
        .same_types(["lhs", "rhs", "result"])
        .verify(|binary| binary.require(binary.type_of(binary.lhs()) != Type::I1, "takes no i1"))
    }

    /// The larger of two.
    op Max = "toy.max": Binary {
        prop bias as i64: AttrConstraint::I64 = "7";
        .traits(Traits::COMMUTATIVE)
        .verify(|max| max.require(max.bias() >= 0, "has a negative bias"))
        .fold(|max, _| (max.lhs() == max.rhs()).then(|| max.lhs()).into())
    }
}

fn toy() -> Dialect {
    let aligned = OpDirective::new(
        "Aligned",
        |p, _, [alignment]| {
            if p.eat_keyword("aligned") {
                alignment.attr = Some(p.attr_of_type(Type::I64)?);
            }
            Ok(())
        },
        |p, _, [alignment]| {
            p.text("aligned ");
            p.attr_without_type(alignment.attr.unwrap());
        },
    );
    let ops = [Window::definition(), Max::definition(), Binary::define("toy.min", "The smaller of two")];
    Dialect::new("toy").ops(ops).directives([aligned])
}

/// A module with an `index` and an `i1` value, and then these ops.
fn module(ops: &str) -> Body {
    let ctx = Context::new();
    ctx.register_lazily("toy", toy).unwrap();
    let text = format!("%n = \"t.n\"() : () -> index\n%b = \"t.b\"() : () -> i1\n{ops}");
    let body = try_parse_with(&ctx, &text, &InOrder).unwrap();
    assert_eq!(ctx.definition_problems("toy"), [""; 0]);
    body
}

fn last(body: &Body) -> Op {
    body.last_op(top_block(body)).unwrap()
}

#[test]
fn a_view_reads_what_the_builder_wrote_and_the_text_reads_back() {
    let mut body = module("");
    let [n, b] = ["n", "b"].map(|name| body.result(find(&body, name), 0));
    let end = InsertPoint::End(top_block(&body));
    let rewriter = &mut Rewriter::new(&mut body, end, Loc::UNKNOWN);
    let sizes = [Mixed::Static(4), Mixed::Dynamic(n)];
    let op = Window::build(rewriter, &sizes, b, Order::Columns).set(Window::ALIGNMENT, 16).finish();
    assert_eq!(body.verify(body.root()), Ok(()));

    let window = Window::of(&body, op).unwrap();
    assert_eq!((&window.sizes()[..], window.r#in(), window.scan_order()), (&sizes[..], b, Order::Columns));
    assert_eq!(
        (window.alignment(), window.is_volatile(), body.ty(window.out())),
        (Some(16), false, Type::I1)
    );
    assert_eq!(body.info(op).summary(), "Copies a window of a buffer");
    let expected = "%2 = toy.window %1[4, %0] columns aligned 16 bytes : i1";
    assert_eq!(body.op_to_string(op, &PrintOptions::default()), expected);
    let read = module("%w = toy.window %b[4, %n] columns aligned 16 bytes : i1");
    assert_eq!(text_of(&read), text_of(&body));
}

#[test]
fn effects_are_asked_of_each_op() {
    let plain = module("%w = toy.window %b[] rows : i1");
    let mut effects = Vec::new();
    assert!(plain.each_own_effect(last(&plain), &mut |effect| effects.push(effect)));
    assert_eq!(effects, [Effect::on(plain.result(find(&plain, "b"), 0), Effects::READ)]);
    assert!(plain.is_dead(last(&plain)));

    let volatile = module("%w = toy.window %b[] rows {is_volatile} : i1");
    assert_eq!(volatile.effects(last(&volatile)), Some(Effects::READ | Effects::WRITE));
    assert!(!volatile.is_dead(last(&volatile)));
}

#[test]
fn a_member_of_a_family_has_both_views_and_both_verifiers() {
    let body = module("%m = \"toy.max\"(%n, %n) : (index, index) -> index");
    let max = Max::of(&body, last(&body)).unwrap();
    assert_eq!((max.bias(), Binary::defining(&body, max.result()).unwrap().rhs()), (7, max.lhs()));
    assert!(matches!(body.fold(max.op, &[None, None]), Fold::Replace(_)));
    assert!(Binary::of(&body, find(&body, "n")).is_none());

    for (op, problem) in [
        ("\"toy.max\"(%b, %b) : (i1, i1) -> i1", "takes no i1"),
        ("\"toy.max\"(%n, %n) <{bias = -1}> : (index, index) -> index", "has a negative bias"),
        (
            "\"toy.window\"(%b) <{scanOrder = 0 : i32, static_sizes = array<i64>}> : (i1) -> i8",
            "result types (i1)",
        ),
        (
            "\"toy.window\"(%n, %b) <{scanOrder = 0 : i32, static_sizes = array<i64>}> : (index, i1) -> i1",
            "0 dynamic",
        ),
    ] {
        let body = module(&format!("%r = {op}"));
        let errors = format!("{:?}", body.verify(body.root()).unwrap_err());
        assert!(errors.contains(problem), "{errors}");
    }
}

#[test]
fn a_lazy_dialect_is_built_once_when_racing_threads_name_it() {
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    let ctx = Context::new();
    let counted = || {
        BUILDS.fetch_add(1, Ordering::Relaxed);
        toy()
    };
    ctx.register_lazily("toy", counted).unwrap();
    assert!(ctx.register_lazily("toy", counted).is_err());
    assert_eq!((ctx.dialect_names(), ctx.find_op("other.op").is_none()), (vec!["builtin", "toy"], true));
    assert_eq!(BUILDS.load(Ordering::Relaxed), 0);
    std::thread::scope(|scope| {
        for name in ["toy.window", "toy.max", "toy.min"] {
            let ctx = &ctx;
            scope.spawn(move || {
                assert_eq!(ctx.op_info(ctx.op_name(name)).dialect(ctx).unwrap().name(), "toy")
            });
        }
    });
    assert_eq!(BUILDS.load(Ordering::Relaxed), 1);
}
