//! Files as people really save them.

use crate::rig::{Rig, assert_contains, text, write};

#[test]
fn any_line_ending_reads_the_same_and_an_empty_settings_file_drops_no_gate() {
    let rig = Rig::new("");
    let file = rig.path("saved");
    for ending in ["\r\n", "\r"] {
        write(&file, &format!("\u{feff}concurrency = 3{ending}verify = 'true'{ending}"));
        rig.ok(&["config", "edit", "--file", &text(&file)]);
        let id = rig.add("Read it", &["--hold", "--body-file", &text(&file)]);
        assert_eq!(rig.task(id).body, "concurrency = 3\nverify = 'true'\n");
    }
    write(&file, "\n");
    assert_contains(&rig.refused(&["config", "edit", "--file", &text(&file)]), "no settings in it");
    assert_eq!(rig.ok(&["config", "get", "verify"]).trim(), "true");
}
