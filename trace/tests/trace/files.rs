//! A file that is a whole trace at every moment.

use std::fs::{self, File};
use std::path::Path;

use isopass_trace::WholeFile;

use super::*;

#[test]
fn the_file_is_whole_after_each_flush_however_its_ending_shrinks() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("whole-{}.json", std::process::id()));
    fs::write(&path, "old text ".repeat(20_000)).unwrap();
    let file = WholeFile::new(File::options().write(true).open(&path).unwrap()).unwrap();
    let recording = Recording::start(file, Header::default()).unwrap();
    let lane = &mut recording.recorder().lane("main");
    let on_disk = || {
        recording.recorder().flush();
        // The writer's own next flush could tear what is being read.
        let read = || fs::read(&path).ok().filter(|text| serde_json::from_slice::<Json>(text).is_ok());
        let spans = spans(&read().or_else(read).expect("the file is not JSON"));
        spans.iter().map(|span| span["args"]["unfinished"] == true).collect::<Vec<_>>()
    };
    begin(lane, 0, "pass-execution", "pass");
    begin(lane, 1, "apply-pattern", &"long name ".repeat(100));
    assert_eq!(on_disk(), [true, true]);
    end(lane, 2, None);
    assert_eq!(on_disk(), [true]);
    end(lane, 3, None);
    assert_eq!(on_disk(), [false]);
    recording.finish().unwrap();
    assert!(fs::read(&path).unwrap().ends_with(b"}}\n]\n"));
    fs::remove_file(path).unwrap();
}
