//! The rewrite drivers, with an embedder's patterns.

use isopass::passes::{GreedyConfig, PatternSet, apply_greedily, apply_once};
use isopass::prelude::*;

const MARKED: &str =
    "func.func @f(%x: i32) -> i32 {\n%y = arith.muli %x, %x {left} : i32\nreturn %y : i32\n}";

fn renaming(name: &'static str, from: &'static str, to: &'static str) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        ensure(rewriter.attr(op, from).is_some(), "it has no such mark")?;
        rewriter.set_attr(op, from, None);
        rewriter.set_attr(op, to, Some(Attr::UNIT));
        Ok(())
    })
}

/// The passes `greedy` and `once`, each with two patterns that undo each other.
fn compiler() -> Compiler {
    let pass = |name: &'static str| {
        PassDef::new(name, "", move |setup| {
            let patterns = [renaming("GoRight", "left", "right"), renaming("GoLeft", "right", "left")];
            let patterns = PatternSet::new(setup.ctx(), patterns);
            Ok(move |cx: &mut PassCx<'_>| {
                let (task, body) = cx.split();
                if name == "once" {
                    apply_once(task, body, body.root(), &patterns);
                    return Ok(());
                }
                apply_greedily(task, body, body.root(), &patterns, &GreedyConfig::default()).map(drop)
            })
        })
    };
    Compiler::new().with_pass(pass("greedy")).with_pass(pass("once"))
}

#[test]
fn patterns_that_undo_each_other_end_with_a_warning_that_names_them() {
    let compiled = compiler().compile(MARKED, "any(func.func(greedy))").unwrap();
    let wanted = "2:6: warning: rewriting was stopped at this 'arith.muli', because these keep applying: GoLeft, GoRight";
    assert!(compiled.log.contains(wanted), "{}", compiled.log);
}

#[test]
fn one_walk_applies_one_pattern_to_each_op() {
    let compiled = compiler().compile(MARKED, "any(func.func(once))").unwrap();
    assert!(compiled.ir.contains("arith.muli %arg0, %arg0 {right}"), "{}", compiled.ir);
}

#[test]
fn a_large_body_loses_a_value_that_only_feeds_itself_and_shares_folded_constants() {
    let step = |n: usize| {
        let sum = format!("%a{n} = arith.constant {n} : i32\n%b{n} = arith.constant {} : i32\n", 100 - n);
        sum + &format!("%c{n} = arith.addi %a{n}, %b{n} : i32\nmemref.store %c{n}, %m[] : memref<i32>\n")
    };
    let steps: String = (0..60).map(step).collect();
    let source = format!(
        "func.func @f(%m: memref<i32>, %x: i32, %again: i1) {{
          cf.br ^loop(%x : i32)
        ^loop(%idle: i32):
          {steps}
          %next = arith.muli %idle, %idle : i32
          cf.cond_br %again, ^loop(%next : i32), ^end
        ^end:
          return
        }}"
    );
    let ir = Compiler::new().compile(&source, "any(canonicalize{max-iterations=1})").unwrap().ir;
    assert_eq!((ir.matches("arith.").count(), ir.matches("store %c100_i32,").count()), (1, 60), "{ir}");
}

#[test]
fn two_canonicalizers_in_a_pipeline_each_keep_their_own_patterns() {
    let text = "func.func @f(%x: i32, %y: i32) -> i32 {\n%d = arith.subi %x, %y : i32\n\
                %e = arith.subi %d, %x : i32\nreturn %e : i32\n}";
    let is_rewritten = |passes: &str| {
        let pipeline =
            format!("any({})", passes.replace("less", "canonicalize{disable-patterns=SubISubILHSRHSLHS}"));
        Compiler::new().compile(text, &pipeline).unwrap().ir.contains("arith.constant 0")
    };
    assert_eq!(
        ["less,less", "less,canonicalize", "canonicalize,less"].map(is_rewritten),
        [false, true, true]
    );
}
