//! What a person does to the documents and the skills.

use serde_json::json;

use super::{CONTINUE, START};
use crate::rig::{Rig, assert_contains};

#[test]
fn what_a_person_confirms_is_what_is_committed_and_used() {
    let rig = Rig::for_forge("core", "");
    rig.commit(".codex/skills/product-reviewer/cut-table.md", "Our own table.\n");
    rig.plays("clarify", "if [ $(round) = 1 ]; then clarify; else clarify 'Show them in euros'; fi");
    rig.pauses(&[&START[..], &["--depth", "严格"]].concat());
    assert_contains(&rig.pauses(&["forge", "continue", "--feedback", "Use euros."]), "- Show them in euros");
    assert_contains(&rig.prompts("clarify")[1], "Use euros.");

    rig.save_doc("features.md", "# 功能\n\n## 澄清结论\n没有。\n");
    assert_contains(&rig.refused(&CONTINUE), "lists no features");
    rig.save_doc(
        "features.md",
        "\u{feff}# 核心功能\r\n\r\n- 按人分账\r\n- 导出账单\r\n\r\n## 澄清结论\r\n\r\n分账总差一分钱。\r\n",
    );
    rig.pauses(&CONTINUE);
    assert_eq!(
        rig.on_main("docs/features.md").unwrap(),
        "# 核心功能\n\n- 按人分账\n- 导出账单\n\n## 澄清结论\n\n分账总差一分钱。\n"
    );
    assert_contains(&rig.prompts("design")[0], ">\n分账总差一分钱。\n</conclusion");

    rig.save_doc("architecture.md", &rig.doc("architecture.md").replace("sh test.sh", "sh ./test.sh"));
    assert_contains(&rig.pauses(&CONTINUE), "# Architecture review");
    assert_eq!(rig.ok(&["config", "get", "verify"]), "sh ./test.sh\n");
    let review = &rig.prompts("architecture-review")[0];
    assert!(review.contains("Our own table.") && !review.contains("# The cut table"));

    assert_contains(&rig.pauses(&CONTINUE), "# Task review");
    let tasks = rig.doc("tasks.json");
    rig.save_doc("tasks.json", &tasks.replacen(r#""deps": []"#, r#""deps": ["core"]"#, 1));
    assert_contains(&rig.refused(&CONTINUE), "cycle");
    rig.save_doc(
        "tasks.json",
        &tasks.replace("Write core_2.", "Write it in verse.").replace("pending", "done"),
    );
    assert_contains(&rig.pauses(&CONTINUE), "# Module review");
    assert_contains(&rig.prompts("implement")[0], "Write it in verse.");

    assert_contains(&rig.pauses(&CONTINUE), "# System review");
    assert_contains(&rig.finishes(&CONTINUE), "- 按人分账\n- 导出账单");
}

#[test]
fn a_file_that_forge_did_not_write_is_set_aside_and_never_lost() {
    let rig = Rig::for_forge("core", "");
    rig.save_doc("features.md", "- my own notes\n");
    rig.pauses(&START);
    assert_eq!(rig.doc("features.md.set-aside-1"), "- my own notes\n");
    assert_contains(&rig.doc("features.md"), "- Split a bill");
}

#[test]
fn a_step_that_keeps_failing_can_have_its_document_written_by_hand() {
    let rig = Rig::for_forge("core", "max_retries = 0");
    rig.script("clarify", "echo out of order >&2; exit 1");
    assert_contains(&rig.pauses(&START), "out of order");
    assert_contains(&rig.mirrored().last_error, "out of order");
    rig.save_doc("features.md", "Split a bill\n");
    assert_contains(&rig.pauses(&CONTINUE), "docs/features.md awaits your confirmation");
    assert_eq!(rig.prompts("clarify").len(), 1);
}

#[test]
fn a_document_put_through_the_api_is_checked_saved_and_then_taken_up() {
    let rig = Rig::for_forge("core", "");
    rig.pauses(&START);
    let (api, before) = (rig.api(), rig.doc("features.md"));
    let put = |document: &str, text: &str| {
        let headers = [("Authorization", &*api.bearer), ("Content-Type", "application/json")];
        let path = format!("/projects/1/forge/documents/{document}");
        let reply = api.send("PUT", &path, &headers, &json!({ "text": text }).to_string());
        (reply.status().as_u16(), reply.into_body().read_to_string().unwrap())
    };
    for (document, text, status, cause) in [
        ("features", "# Features\n", 422, "lists no features"),
        ("tasks", "[{", 422, "not valid JSON"),
        ("task-review", "Approved.", 422, "is a report"),
        ("architecture", "# Too early\n", 409, "not at that pause"),
    ] {
        let refusal = put(document, text);
        assert_eq!(refusal.0, status, "{refusal:?}");
        assert_contains(&refusal.1, cause);
    }
    assert_eq!((rig.doc("features.md"), rig.repo.join("docs/architecture.md").exists()), (before, false));

    assert_eq!(put("features", "\u{feff}- Round to cents\r\n").0, 200);
    assert_eq!(api.get("/projects/1/forge/documents/features")["text"], "- Round to cents\n");
    assert_eq!(rig.on_main("docs/features.md"), None);
    rig.pauses(&CONTINUE);
    assert_eq!(rig.on_main("docs/features.md").as_deref(), Some("- Round to cents\n"));
    assert_eq!(api.get("/projects/1/forge")["features"], json!(["Round to cents"]));

    let with_mark = format!("\u{feff}{}", json!({"modules": []}));
    assert_contains(&put("tasks", &with_mark).1, "there must be from 1");
    rig.finishes(&CONTINUE);
    assert_eq!(put("features", "- Too late\n").0, 409);
}
