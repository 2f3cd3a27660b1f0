//! One task, from its title to a merge commit.

use maestro_rules::Status;

use crate::rig::{Rig, assert_contains};

#[test]
fn a_task_is_written_gated_reviewed_approved_and_landed_as_one_merge() {
    let rig = Rig::new("verify = 'test -f task-1.txt'");
    let id = rig.add("Write a file", &[]);
    let task = rig.settled(id, Status::ExecReview);
    assert_eq!(task.runs.len(), 3);
    assert_eq!(rig.on_main("task-1.txt"), None);
    assert_contains(&rig.act("diff", id, &[]), "+call 1");

    rig.land(id);
    assert_eq!(rig.merges(), ["Merge task 1: Write a file"]);
    let message = rig.git(&["log", "-1", "--format=%B"]);
    for part in ["verify passed", "code-review approved, security-review approved", "Approved-by: a person"] {
        assert_contains(&message, part);
    }
    assert!(rig.repo.join("task-1.txt").exists());
    assert_eq!(rig.git(&["status", "--porcelain"]), "");
    assert_eq!(rig.git(&["branch", "--format=%(refname:short)"]), "main");
}

#[test]
fn a_red_gate_a_review_and_a_person_each_reach_the_next_prompt() {
    let rig =
        Rig::new("verify = 'if grep -q \"call 1\" task-1.txt; then echo the first is wrong; exit 1; fi'");
    rig.script("code-review", r#"if [ $CALL = 1 ]; then reject "name it better"; else approve; fi"#);
    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    rig.act("reject", id, &["--reason", "once more, please"]);
    rig.land(id);

    assert_contains(&rig.prompt(id, "execute", 2), "the first is wrong");
    assert_contains(&rig.prompt(id, "execute", 3), "name it better");
    assert_contains(&rig.prompt(id, "execute", 4), "once more, please");
    assert_eq!(rig.on_main("task-1.txt").as_deref(), Some("call 4\n"));
}

#[test]
fn a_run_that_is_paused_keeps_its_edits_and_goes_on_when_resumed() {
    let rig = Rig::new("");
    rig.script("execute", "echo $CALL >> notes.txt; [ $CALL = 2 ] || hold first");
    let id = rig.add("Take notes", &[]);
    rig.reached("first");
    assert_contains(&rig.refused(&["edit", &id.to_string(), "--title", "Other"]), "running");
    rig.act("pause", id, &[]);
    assert_contains(&rig.waits(id, Status::Paused), "maestro resume");

    rig.act("resume", id, &[]);

    assert_eq!(rig.land(id).failures, 0);
    assert_eq!(rig.call_count(id, "execute"), 2);
    assert_eq!(rig.on_main("notes.txt").as_deref(), Some("1\n2\n"));
}
