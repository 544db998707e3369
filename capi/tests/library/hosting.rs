//! What a host can do to the library: exit, fork, crash and misuse it. `host.c` has the scenarios.

use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use super::*;

struct Host(TempDir);

impl Host {
    fn build() -> Self {
        let folder = with_sdk();
        let compile = r#"cc "$PACKAGE/tests/library/host.c" -Isdk/include -Lsdk/lib -lisopass_trace \
            -Wl,-rpath,"$PWD/sdk/lib" -pthread -o host"#;
        shell(folder.path(), compile);
        Self(folder)
    }

    /// Gives the traces by file name. `destination` is relative to an empty folder.
    fn run(&self, scenario: &str, destination: &str) -> (Output, Vec<(String, Vec<Value>)>) {
        let folder = TempDir::new().unwrap();
        let mut host = Command::new(self.0.path().join("host"));
        let output =
            host.arg(scenario).env("ISOPASS_TRACE", destination).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let files = fs::read_dir(folder.path().join(destination.trim_end_matches("trace.json"))).unwrap();
        let read = |file: fs::DirEntry| (file.file_name().into_string().unwrap(), events(&file.path()));
        (output, files.flatten().map(read).collect())
    }

    fn run_alone(&self, scenario: &str) -> (Output, Vec<Value>) {
        let (output, mut traces) = self.run(scenario, "trace.json");
        assert_eq!(traces.len(), 1);
        (output, traces.remove(0).1)
    }
}

#[test]
fn exit_with_threads_running_leaves_their_tasks_unfinished() {
    let (output, events) = Host::build().run_alone("exit");
    assert_eq!(output.status.code(), Some(7));
    let nested = &named(&events, "nested")[0]["args"];
    assert_eq!((&nested["nested"], &nested["id"]), (&json!(true), &json!(1)));
    let tasks: Vec<_> = named(&events, "task").iter().map(|task| &task["args"]).collect();
    assert_eq!(tasks, [&json!({"symbol": "main", "parent": 1, "unfinished": true}); 3]);
    let finished = named(&events, "busy").into_iter().find(|pass| pass["args"]["unfinished"].is_null());
    let totals = finished.unwrap()["args"]["rewrites"].as_str().unwrap();
    assert!(totals.starts_with("0:100::") && totals.ends_with(':'), "{totals}");
}

#[test]
fn a_fatal_signal_still_kills_and_the_trace_names_the_pass_function_and_pattern() {
    let host = Host::build();
    for (scenario, signal) in
        [("segfault", 11), ("overflow", 11), ("abort", 6), ("terminate", 15), ("kill", 9)]
    {
        let (output, events) = host.run_alone(scenario);
        assert_eq!(output.status.signal(), Some(signal), "{scenario}");
        let pass = &named(&events, "canonicalize")[0]["args"];
        assert_eq!((&pass["symbol"], &pass["unfinished"]), (&json!("main"), &json!(true)), "{scenario}");
        assert_eq!(
            named(&events, "Guilty")[0]["args"],
            json!({"symbol": "main", "unfinished": true}),
            "{scenario}"
        );
    }
}

#[test]
fn after_a_signal_that_the_host_handles_or_ignores_the_trace_goes_on() {
    let (output, events) = Host::build().run_alone("survive");
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(named(&events, "canonicalize").len(), 1);
    assert!(events.iter().all(|event| event["args"]["unfinished"].is_null()));
}

#[test]
fn a_forked_child_writes_a_file_of_its_own() {
    let host = Host::build();
    for destination in ["new/folder/", "trace.json"] {
        let (output, mut traces) = host.run("fork", destination);
        assert_eq!(output.status.code(), Some(0));
        traces.sort_by_key(|(_, events)| named(events, "in-child").len());
        let [(parent_name, parent), (child_name, child)] = &traces[..] else { panic!("not two traces") };
        assert_eq!([parent, child].map(|events| named(events, "in-parent").len()), [1, 0]);
        assert!(named(child, "in-child")[0]["args"]["rewrites"].as_str().unwrap().starts_with("0:20000:"));
        assert!(named(child, "busy").is_empty());
        let [parent_id, child_id] = [parent, child].map(|events| &events[0]["pid"]);
        let expected = match destination {
            "trace.json" => ["trace.json".into(), format!("trace.{child_id}.json")],
            _ => [format!("host-{parent_id}.json"), format!("host-{child_id}.json")],
        };
        assert_eq!([parent_name, child_name], expected.each_ref());
    }
}

#[test]
fn a_file_that_is_being_written_is_not_taken_over() {
    let host = Host::build();
    for destination in ["./", "trace.json"] {
        let (_, traces) = host.run("second-trace", destination);
        let counts = |events: &[Value]| [named(events, "first").len(), named(events, "second").len()];
        let mut found: Vec<_> = traces.iter().map(|(_, events)| counts(events)).collect();
        found.sort();
        assert_eq!(found, [[0, 1], [1, 0]]);
    }
}

#[test]
fn wrong_calls_do_nothing_and_errors_are_returned() {
    let (output, events) = Host::build().run_alone("misuse");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "0 2 0 0 0 1 1");
    let [span] = events.iter().filter(|event| event["ph"] == "X").collect::<Vec<_>>()[..] else {
        panic!("not one span")
    };
    let args = &span["args"];
    assert_eq!(span["name"], "bad \u{FFFD} \"text\"");
    assert_eq!(
        [&args["field.id"], &args["note"], &args["failed"]],
        [&json!(-4), &json!("a\nb"), &json!(true)]
    );
    assert_eq!(named(&events, "ops")[0]["args"], json!({"live": 12}));
}
