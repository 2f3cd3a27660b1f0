use std::fs;

use maestro_worker::read_log;

use crate::rig::{Rig, outcome, passed};

#[test]
fn a_flood_keeps_its_head_and_tail_and_says_what_is_missing() {
    let rig = Rig::new();
    let report = rig.run(&rig.command("echo first; yes é | head -c 60000000; ps -o rss= -p $PPID"));
    let tail = passed(&report);
    let worker_kib: u32 = tail.lines().last().unwrap().trim().parse().unwrap();
    assert!(worker_kib < 30_000, "{worker_kib}");
    let on_disk: u64 =
        fs::read_dir(&rig.folder).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum();
    assert!(on_disk < 7 << 20, "{on_disk}");

    let page =
        |offset| Some(read_log(&rig.folder, offset, 100_001).unwrap()).filter(|page| !page.text.is_empty());
    let pages: Vec<_> = std::iter::successors(page(0), |last| page(last.next)).collect();
    assert_eq!(pages.iter().filter(|page| page.omission.is_some()).count(), 1);
    let text: String = pages.into_iter().map(|page| page.text).collect();
    assert!(text.starts_with("first\né\n") && text.ends_with(&tail[tail.ceil_char_boundary(4)..]));
    // Only the two edges of the omission may cut a character.
    assert!(text.matches('\u{fffd}').count() <= 2);
}

#[test]
fn secrets_are_in_no_file_and_no_report() {
    let rig = Rig::new();
    let mut job = rig.agent("echo $MODEL_KEY; echo $MODEL_KEY >&2", "");
    job.env.insert("MODEL_KEY".into(), "dummy-0123456789".into());
    assert_eq!(outcome(rig.run(&job)).answer.unwrap().trim(), "[redacted]");
    assert!(rig.log().contains("[redacted]"));
    for entry in fs::read_dir(&rig.folder).unwrap().flatten().filter(|entry| entry.path().is_file()) {
        assert!(!fs::read_to_string(entry.path()).unwrap().contains("dummy-"), "{entry:?}");
    }
}
