//! Scripts among threads, hooks and an embedder's ops.

use std::num::NonZeroUsize;
use std::sync::Arc;

use isopass_dialects::arith;
use isopass_ir::def::{Dialect, OpDef};
use isopass_ir::{Pattern, Severity};
use isopass_runtime::{Arg, Event, Frame, Gate, Interest, Message, Observer, Runtime};
use isopass_transform::{OP_HANDLE, PatternSource, Semantics};
use parking_lot::Mutex;

use crate::{context, interpret, parse, print};

const FUNCTIONS: &str = r#"%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op"#;

/// Each function has `2 * pairs` additions, of which every second repeats the one before.
fn functions(count: usize, pairs: usize) -> String {
    let pair = |n: usize| {
        let next = n + 1;
        format!(
            "%a{n} = arith.addi %v{n}, %v0 : i32\n%b{n} = arith.addi %v{n}, %v0 : i32
            %v{next} = arith.muli %a{n}, %b{n} : i32\n"
        )
    };
    let ops: String = (0..pairs).map(pair).collect();
    (0..count)
        .map(|n| format!("func.func @f{n}(%v0: i32) -> i32 {{\n{ops}return %v{pairs} : i32\n}}\n"))
        .collect()
}

/// Notes the name of each `transform-op` action with its line in the script, or 0 for a task.
#[derive(Default)]
struct Lines(Mutex<Vec<(String, u32)>>);

impl Observer for Lines {
    fn interest(&self) -> Interest {
        Interest::none().with_tag(isopass_transform::TRANSFORM_OP)
    }

    fn before_execute(&self, event: &mut Event<'_>, _: bool) {
        let (action, ctx) = (event.frame().action(), event.frame().context().unwrap());
        let line = match action.args() {
            [("script", Arg::Loc(loc))] => ctx.file_positions(*loc).next().unwrap().line,
            _ => 0,
        };
        self.0.lock().push((action.name().into(), line));
    }
}

#[test]
fn each_op_is_an_action_with_its_line_and_a_task_for_each_function() {
    let steps = format!("{FUNCTIONS}\ntransform.apply_cse to %f : !op");
    let (runtime, lines) = (Runtime::new(), Arc::new(Lines::default()));
    runtime.add_observer(lines.clone());
    assert!(interpret(&runtime, &mut parse(&context(), &functions(2, 1), &steps)).0);
    let cse = |line| ("transform.apply_cse".to_owned(), line);
    assert_eq!(*lines.0.lock(), [("transform.structured.match".into(), 4), cse(5), cse(0), cse(0)]);
}

#[test]
fn a_skipped_pass_hands_its_targets_on() {
    struct NoPasses;
    impl Gate for NoPasses {
        fn allows(&self, frame: &Frame<'_>) -> bool {
            frame.action().name() != "transform.apply_registered_pass"
        }
    }
    let steps = format!(
        r#"{FUNCTIONS}
        %g = transform.apply_registered_pass "cse" to %f : (!op) -> !op
        transform.annotate %g "reached" : !op"#
    );
    let (runtime, mut body) = (Runtime::new(), parse(&context(), &functions(1, 1), &steps));
    runtime.add_gate(Arc::new(NoPasses));
    assert!(interpret(&runtime, &mut body).0);
    let text = print(&body);
    assert_eq!((text.matches("arith.addi").count(), text.matches("{reached}").count()), (2, 1));
}

#[test]
fn threads_change_neither_the_payload_nor_the_handles() {
    let steps = format!(
        r#"{FUNCTIONS}
        %sums = transform.structured.match ops{{["arith.addi"]}} in %root : (!op) -> !op
        transform.apply_cse to %f : !op
        transform.debug.emit_remark_at %sums, "sum" : !op
        %g = transform.apply_registered_pass "print-op-stats" to %f : (!op) -> !op"#
    );
    let ctx = context();
    let [one, many] = [1, 4].map(|threads| {
        let mut body = parse(&ctx, &functions(40, 100), &steps);
        let runtime = Runtime::with_threads(NonZeroUsize::new(threads).unwrap());
        (interpret(&runtime, &mut body), print(&body))
    });
    assert!(one == many);
    let ((succeeded, messages), text) = one;
    let is_remark =
        |message: &&Message| matches!(message, Message::Diagnostic(it) if it.severity() == Severity::Remark);
    assert!(succeeded);
    assert_eq!(text.matches("= arith.addi").count(), 4000);
    assert_eq!(messages.iter().filter(is_remark).count(), 8000);
}

#[test]
fn handles_follow_the_ops_and_patterns_of_an_embedder() {
    let swap = OpDef::new("transform.my.swap")
        .operand("target", OP_HANDLE)
        .format("$target attr-dict `:` type($target)")
        .extension(Semantics::editing(|cx| {
            cx.for_each_target(&cx.ops(0), |_, body, op| {
                let mut spec = body.spec_of(op);
                spec.operands.reverse();
                let mut rewriter = isopass_ir::Rewriter::before(body, op);
                let new = rewriter.add(&spec);
                rewriter.replace_with(op, new);
                Ok(())
            })
        }));
    let to_or = Pattern::new("ProductToOr", |rewriter, op| {
        let operands = rewriter.operands(op).to_vec();
        rewriter.build(arith::ORI).operands(operands).replace(op);
        Ok(())
    });
    let patterns = OpDef::new("transform.my.patterns")
        .format("attr-dict")
        .extension(PatternSource::new(move |_, _| vec![to_or.clone().root(arith::MULI)]));
    let ctx = context();
    ctx.register(Dialect::new("transform").ops([swap, patterns])).unwrap();
    let steps = format!(
        r#"{FUNCTIONS}
        %products = transform.structured.match ops{{["arith.muli"]}} in %root : (!op) -> !op
        transform.my.swap %products : !op
        %first = transform.get_producer_of_operand %products[0] : (!op) -> !op
        transform.annotate %first "first" : !op
        transform.apply_patterns to %f {{ transform.my.patterns }} : !op"#
    );
    let mut body = parse(&ctx, &functions(2, 1), &steps);
    assert_eq!(interpret(&Runtime::new(), &mut body), (true, Vec::new()));
    let wanted = "%1 = arith.addi %arg0, %arg0 {first} : i32\n    %2 = arith.ori %1, %0 : i32";
    assert_eq!(print(&body).matches(wanted).count(), 2);
}
