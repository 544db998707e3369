//! Breakpoints, stepping and gates.

use std::sync::atomic::{AtomicBool, Ordering};

use Control::{Apply, Finish, Next, Skip, Step};

use super::*;

/// Sets breakpoints and a controller that gives `answers` and then `Apply`. Each stop is noted as `>name` before
/// an action and `<name` after it.
fn debug(
    runtime: &Runtime,
    specs: &[&str],
    answers: &[Control],
) -> (Arc<Mutex<Vec<String>>>, Arc<Breakpoints>) {
    let (breakpoints, stops) = (Arc::new(Breakpoints::default()), Arc::new(Mutex::new(Vec::new())));
    specs.iter().for_each(|spec| drop(breakpoints.add(spec.parse().unwrap())));
    runtime.add_breakpoints(breakpoints.clone());
    let (mut answers, noted) = (Vec::from(answers).into_iter(), Arc::clone(&stops));
    runtime.set_controller(move |event: &mut Event<'_>, outcome: Option<&Outcome<'_>>| {
        noted.lock().push(format!(
            "{}{}",
            if outcome.is_some() { '<' } else { '>' },
            event.frame().action().name()
        ));
        answers.next().unwrap_or(Apply)
    });
    (stops, breakpoints)
}

/// `A` holds `B`, which holds `C`, and then a fan-out of `T0` to `T3`, each with a leaf `Ln`. `Z` follows `A`.
fn nest(runtime: &Runtime) -> Vec<String> {
    let leaf = |task: &mut Task<'_>, name: &str| {
        task.execute(action(name), &mut (), |task, ()| task.emit(Message::Stdout(name.into())));
    };
    let mut messages = Vec::new();
    let work = |task: &mut Task<'_>| {
        task.execute(action("A"), &mut (), |task, ()| {
            task.execute(action("B"), &mut (), |task, ()| leaf(task, "C"));
            task.fan_out(["T0", "T1", "T2", "T3"].map(|name| (HEAVY, action(name), ())), |task, ()| {
                leaf(task, &task.frame().unwrap().action().name().replace('T', "L"));
                Ok(())
            })
        });
        leaf(task, "Z");
        Ok(())
    };
    runtime.run(&mut messages, work).unwrap();
    lines(messages)
}

#[track_caller]
fn check(specs: &[&str], answers: &[Control], stops: &str, leaves: &str) {
    for threads in [1, 4] {
        let runtime = runtime(threads);
        let (noted, _) = debug(&runtime, specs, answers);
        assert_eq!(nest(&runtime).join(" "), leaves, "on {threads} threads");
        assert_eq!(noted.lock().join(" "), stops, "on {threads} threads");
    }
}

const ALL: &str = "C L0 L1 L2 L3 Z";

#[test]
fn each_answer_sets_the_next_stop() {
    check(&["tag:A"], &[Apply], ">A", ALL);
    check(&["tag:A"], &[Step, Finish, Apply], ">A >B <A", ALL);
    check(&["tag:A"], &[Next, Next, Apply], ">A <A >Z", ALL);
    check(&["tag:A"], &[Finish], ">A", ALL);
    check(&["tag:C"], &[Step, Step, Apply], ">C <C <B", ALL);
}

#[test]
fn a_skipped_action_has_no_nested_ones_but_a_phase_still_runs() {
    check(&["tag:B", "tag:C"], &[Skip], ">B", "L0 L1 L2 L3 Z");
    check(&["tag:L2"], &[Skip], ">L2", "C L0 L1 L3 Z");
    check(&["tag:T2"], &[Skip], ">T2", ALL);
}

#[test]
fn an_answer_at_a_nested_breakpoint_cancels_a_pending_step() {
    check(&["tag:A", "tag:C"], &[Next, Apply], ">A >C", ALL);
    check(&["tag:A", "tag:L2"], &[Next, Apply], ">A >L2", ALL);
}

#[test]
fn stepping_follows_a_task_into_and_out_of_a_fan_out() {
    check(&["tag:B"], &[Next, Step, Step, Finish, Next, Finish, Apply], ">B <B >T0 >L0 <T0 >T1 <A", ALL);
    check(&["tag:L2"], &[Finish, Finish, Next, Apply], ">L2 <T2 <A >Z", ALL);
}

#[test]
fn no_other_task_stops_between_two_steps() {
    for _ in 0..50 {
        let runtime = runtime(4);
        let (stops, _) =
            debug(&runtime, &["tag:T0", "tag:T1", "tag:T2", "tag:T3"], &[Step, Next, Apply].repeat(4));
        nest(&runtime);
        let mut visits: Vec<_> = stops.lock().chunks(3).map(|visit| visit.join(" ")).collect();
        visits.sort();
        assert_eq!(visits, [0, 1, 2, 3].map(|n| format!(">T{n} >L{n} <L{n}")));
    }
}

#[test]
fn a_breakpoint_that_is_removed_at_a_stop_holds_no_waiting_task() {
    let (runtime, ctx) = (runtime(4), context());
    let breakpoints = Arc::new(Breakpoints::default());
    let breakpoint = breakpoints.add("pass:erase-a".parse().unwrap());
    assert_eq!(breakpoints.add(BreakpointSpec::Pass("erase-a".into())), breakpoint);
    runtime.add_breakpoints(breakpoints.clone());
    let stopped = AtomicBool::new(false);
    runtime.set_controller(move |event: &mut Event<'_>, _: Option<&Outcome<'_>>| {
        assert!(!stopped.swap(true, Ordering::Relaxed), "stopped twice");
        breakpoints.remove(event.frame().breakpoint().unwrap());
        Skip
    });
    let mut body = modules(&ctx, 8);
    assert_eq!(run(&runtime, &registry(), "any(any(erase-a))", &mut body), (true, vec![]));
    assert_eq!(printed(&body).matches("t.a").count(), 200 + 1);
}

#[test]
fn breakpoints_match_symbols_locations_and_addresses() {
    let text = "module @f {\n  \"t.a\"() : () -> ()\n  \"t.b\"() : () -> () loc(fused[\"x\", \"c:/y.py\":7:2])\n}\nmodule @g {}";
    let hits = |spec: &str| {
        let (runtime, ctx) = (runtime(1), context());
        let (stops, breakpoints) = debug(&runtime, &[spec, "tag:pipeline"], &[]);
        breakpoints.list()[1].1.set_enabled(false);
        run(&runtime, &registry(), "any(any(erase-b))", &mut parse(&ctx, text));
        stops.lock().join(" ")
    };
    assert_eq!(hits("in.mlir:2:3"), ">erase");
    assert_eq!(hits("c:/y.py:7"), ">erase");
    assert_eq!(hits("in.mlir:2:4"), "");
    assert_eq!(hits("./in.mlir:2"), "");
    assert_eq!(hits("symbol:@g"), ">any(erase-b) >erase-b >erase");
    assert_eq!(hits("address:1.0.1.0"), ">erase-b");
    assert_eq!("a.mlir:3".parse::<BreakpointSpec>().unwrap().to_string(), "Location: a.mlir:3:-1");
    for malformed in ["", "tag:", "a.mlir:x", "address:1..2"] {
        assert!(malformed.parse::<BreakpointSpec>().is_err(), "{malformed}");
    }
}

#[test]
fn the_stack_crosses_threads() {
    let (runtime, ctx) = (runtime(4), context());
    let stacks =
        record(&runtime, Interest::none().with_tag(Tag::PASS), |frame, _| frame.backtrace(false).to_string());
    run(&runtime, &registry(), "any(any(erase-a))", &mut modules(&ctx, 8));
    let expected = "ActionActiveStack depth 2
#  0: `pass-execution` erase-a on 'builtin.module' @m1 at in.mlir:403:1
#  1: `pipeline` any(erase-a) on 'builtin.module' @m1 at in.mlir:403:1
#  2: `pass-execution` any(erase-a) on 'builtin.module' at in.mlir:0:0
";
    assert!(stacks.lock().contains(&expected.to_owned()), "{:?}", stacks.lock());
}

const PIPELINES: [&str; 2] = ["any(any(erase-a),any(erase-b),erase-a)", "any(erase-a,erase-b)"];

/// The address and place of each attempt to erase, as they ended.
fn attempts(threads: usize, interest: Interest, pipeline: &str) -> Vec<(Address, String)> {
    let runtime = runtime(threads);
    let notes = record(&runtime, interest, |frame, _| {
        frame.action().rewrite().map(|_| (frame.address(), frame.to_string()))
    });
    run(&runtime, &registry(), pipeline, &mut modules(&context(), 8));
    notes.lock().drain(..).flatten().collect()
}

#[test]
fn addresses_are_in_serial_order_and_ignore_threads_merging_and_watchers() {
    for pipeline in PIPELINES {
        let serial = attempts(4, Interest::all().in_order().unmerged(), pipeline);
        assert!(serial.len() > 4000 && serial.is_sorted_by(|a, b| a.0 < b.0));
        let mut parallel = attempts(4, Interest::none().with_tag(ERASE.tag()), pipeline);
        parallel.sort();
        assert_eq!(parallel, serial);
        assert_eq!(serial[99].0.to_string().parse(), Ok(serial[99].0.clone()));
    }
}

#[test]
fn applying_changes_up_to_an_address_gives_one_result_at_any_thread_count() {
    struct Until(Address);
    impl Gate for Until {
        fn allows(&self, frame: &Frame<'_>) -> bool {
            frame.action().rewrite().is_none() || frame.address() <= self.0
        }
    }
    let (ctx, serial) = (context(), attempts(1, Interest::all().unmerged(), PIPELINES[0]));
    let limit = serial.iter().filter(|(_, frame)| frame.contains("'t.b'")).nth(8 * 200 + 300).unwrap();
    for threads in [1, 2, 8] {
        let (runtime, mut body) = (runtime(threads), modules(&ctx, 8));
        runtime.add_gate(Arc::new(Until(limit.0.clone())));
        run(&runtime, &registry(), PIPELINES[0], &mut body);
        assert_eq!(["t.a", "t.b"].map(|name| printed(&body).matches(name).count()), [1, 8 * 200 - 301]);
    }
}
