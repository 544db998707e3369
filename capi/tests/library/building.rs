//! The example, built in each way that the manual shows.

use super::*;

fn check_example(folder: &Path, program: &str) {
    let untraced = shell(folder, program);
    assert_eq!(untraced, "first: 2 ops\nsecond: 2 ops\n");
    assert_eq!(shell(folder, &format!("rm -f trace.json; ISOPASS_TRACE=trace.json {program}")), untraced);
    let events = events(&folder.join("trace.json"));
    assert_eq!(
        (&events[0]["args"]["version"], &events[0]["args"]["command"]),
        (&json!(1), &json!([program]))
    );
    let mut args = named(&events, "simplify")[0]["args"].clone();
    assert!(args["rewrites"].take().as_str().unwrap().starts_with("0:4:2:"));
    assert!(args["cpu"].take().is_number());
    let expected = json!({"op": "tiny.func", "symbol": "first", "loc": "sums.tiny:1:1",
        "ops_before": 4, "ops_after": 2, "changed": true, "rewrites": null, "cpu": null});
    assert_eq!(args, expected);
}

#[test]
fn the_example_links_statically_and_obeys_the_detail() {
    let folder = with_sdk();
    let compile = r#"cc -std=c99 -Wall -Wextra -pedantic -Werror "$PACKAGE/example/tiny_compiler.c" -Isdk/include \
        sdk/lib/libisopass_trace.a -lpthread -ldl -o tiny"#;
    shell(folder.path(), compile);
    check_example(folder.path(), "./tiny");
    for (detail, attempt_spans, has_totals) in [("passes", 0, false), ("rewrites", 0, true), ("all", 6, true)]
    {
        shell(folder.path(), &format!("ISOPASS_TRACE=trace.json ISOPASS_TRACE_DETAIL={detail} ./tiny"));
        let events = events(&folder.path().join("trace.json"));
        assert_eq!(named(&events, "AddZero").len(), attempt_spans);
        assert_eq!(named(&events, "simplify")[1]["args"]["rewrites"].is_string(), has_totals);
    }
    let complaint = shell(folder.path(), "ISOPASS_TRACE=missing/trace.json ./tiny 2>&1 >/dev/null");
    assert!(complaint.starts_with("isopass: cannot write a trace to missing/trace.json: No such file"));
}

#[test]
#[ignore = "needs pkg-config"]
fn the_example_builds_with_pkg_config() {
    let folder = with_sdk();
    let compile = r#"export PKG_CONFIG_PATH="$PWD/sdk/lib/pkgconfig"
        cc "$PACKAGE/example/tiny_compiler.c" $(pkg-config --cflags --libs isopass-trace) -o tiny"#;
    shell(folder.path(), compile);
    check_example(folder.path(), "./tiny");
}

#[test]
#[ignore = "needs cmake"]
fn the_example_builds_with_cmake() {
    let folder = with_sdk();
    shell(
        folder.path(),
        r#"cmake -S "$PACKAGE/example" -B build -DCMAKE_PREFIX_PATH="$PWD/sdk"; cmake --build build"#,
    );
    check_example(folder.path(), "build/tiny-compiler");
    fs::remove_dir_all(folder.path().join("sdk")).unwrap();
    check_example(folder.path(), "build/tiny-compiler-static");
}

#[test]
fn a_prefix_that_cannot_be_written_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let message = isopass_capi::install_sdk(file.path()).unwrap_err().to_string();
    assert!(message.starts_with(&format!("cannot write {}/", file.path().display())), "{message}");
}
