//! A backlog file becomes tasks.

use maestro_api::{ImportResponse, TaskSummary};
use maestro_rules::{Status, TaskId};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text, write};

#[test]
fn an_import_is_all_or_none_can_be_tried_first_and_adds_nothing_twice() {
    let rig = Rig::new(UNATTENDED);
    let file = text(&rig.path("backlog.csv"));
    let save = |rows: &str| write(file.as_ref(), &format!("\u{feff}id,title,deps,complexity\r\n{rows}"));
    let count = || rig.json::<Vec<TaskSummary>>(&["list"]).len();
    for (rows, cause) in
        [("a,Roof,b,\r\nb,Walls,a,\r\n", "cycle"), ("a,Roof,,\r\nb,Walls,,enormous\r\n", "enormous")]
    {
        save(rows);
        assert_contains(&rig.refused(&["import", &file]), cause);
    }
    save("a,Roof,b,\r\nb,Walls,,\r\n");
    let tried: ImportResponse = rig.json(&["import", &file, "--dry-run"]);
    assert_eq!((tried.added.len(), tried.unattended, count()), (2, 2, 0));

    rig.ok(&["import", &file]);
    assert_eq!(rig.statuses_at_rest(), [Status::Done; 2]);
    assert_eq!(rig.merges(), ["Merge task 1: Walls", "Merge task 2: Roof"]);

    save("b,Walls,,\r\nc,Chimney,a,medium\r\na,Roof,b,\r\n");
    let again: ImportResponse = rig.json(&["import", &file, "--hold"]);
    assert_eq!(
        (again.known, again.unattended, &again.added[0].deps[..], count()),
        (2, 0, &[TaskId(2)][..], 3)
    );
}

#[test]
fn an_import_says_how_much_can_run_unattended_and_following_its_advice_raises_that() {
    let rig = Rig::new("");
    let file = text(&rig.path("backlog.csv"));
    write(file.as_ref(), "title,complexity,deps\nPaint,easy,\nRewire,medium,\nPlaster,easy,Rewire\n");
    let dry_run = ["import", &file, "--dry-run"];
    let said = rig.ok(&dry_run);
    assert_eq!(rig.json::<ImportResponse>(&dry_run).unattended, 0);
    for setting in ["auto_approve_exec", "verify"] {
        assert_contains(&said, &format!("maestro config set {setting} "));
        rig.ok(&["config", "set", setting, "true"]);
    }
    let said = rig.ok(&dry_run);
    assert_contains(&said, "1 of 3");
    assert!(!said.contains("maestro config set"), "{said}");
}

#[test]
fn every_format_arrives_once_with_its_dependencies() {
    let rig = Rig::new("");
    let issues = r#"[{"number": 7, "title": "C"}, {"number": 8, "title": "D", "blockedBy": {"nodes": [{"number": 7}]}}]"#;
    let task_master = r#"{"tasks": [{"id": 1, "title": "E"}, {"id": 2, "title": "F", "dependencies": [1]}]}"#;
    let files = [
        ("tasks.md", "- [ ] T001 A\n- [ ] T002 B"),
        ("issues.json", issues),
        ("tasks.json", task_master),
        ("TODO.md", "- [ ] G\n- [x] H"),
    ];
    for (name, contents) in files.iter().chain(&files) {
        write(&rig.path(name), contents);
        rig.ok(&["import", &text(&rig.path(name)), "--hold"]);
    }
    let describe =
        |task: &TaskSummary| task.deps.iter().fold(task.title.clone(), |line, id| format!("{line}{id}"));
    let tasks: Vec<String> = rig.json::<Vec<TaskSummary>>(&["list"]).iter().map(describe).collect();
    assert_eq!(tasks, ["A", "B1", "C", "D3", "E", "F5", "G"]);
}
