//! Files as people really save them.

use std::fs;

use maestro_rules::Status;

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

#[test]
fn rules_saved_on_windows_reach_the_prompt_and_unreadable_ones_park_the_task() {
    let rig = Rig::new("");
    let rules = rig.maestro_home().join("rules.md");
    let wide: Vec<u8> =
        "\u{feff}Be kind.\r\n写测试。\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&rules, wide).unwrap();
    rig.settled(rig.add("Obey", &[]), Status::ExecReview);
    assert_contains(&rig.prompt(1, "execute", 1), "Be kind.\n写测试。");

    fs::write(&rules, b"Be kind.\ncaf\xe9").unwrap();
    let why = rig.waits(rig.add("Obey again", &[]), Status::NeedsAttention);
    assert_contains(&why, "rules.md is not UTF-8 text, from line 2");
}
