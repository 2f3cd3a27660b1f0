//! Which task runs when, and what each of the others says meanwhile.

use maestro_api::TaskSummary;
use maestro_rules::Status;

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text};

/// The cheapest way for a task to run and then stop.
const ASK: &str = r#"echo '{"blocked": "which one?"}'"#;

#[test]
fn autonomy_and_holds_decide_what_starts_and_start_releases_the_rest() {
    let rig = Rig::new("autonomy = 'manual'");
    rig.script("execute", ASK);
    rig.answers("spec", r#"{"spec": "how", "acceptance": ["it works"]}"#);
    for flags in [&[][..], &[], &["--complexity", "medium"], &["--hold"]] {
        rig.add("A task", flags);
    }
    assert_contains(&rig.waits(1, Status::Ready), "autonomy `manual`");
    rig.follow_hint(1, "start 1");
    assert_eq!(rig.statuses_at_rest(), [Status::NeedsAttention, Status::Ready, Status::Init, Status::Ready]);
    rig.ok(&["config", "set", "autonomy", "auto-easy"]);
    assert_eq!(rig.statuses_at_rest()[1..], [Status::NeedsAttention, Status::Init, Status::Ready]);
    rig.ok(&["config", "set", "autonomy", "auto-approved"]);
    assert_eq!(rig.statuses_at_rest()[2..], [Status::SpecReview, Status::Ready]);
    rig.follow_hint(4, "start 4");
    rig.settled(4, Status::NeedsAttention);
}

#[test]
fn the_order_is_priority_then_what_unblocks_most_then_age_and_nothing_is_preempted() {
    let rig = Rig::new("");
    rig.script("execute", &format!("hold first; {ASK}"));
    rig.add("Running", &["--priority", "2"]);
    rig.reached("first");
    for flags in [&["--priority", "2"][..], &[], &[], &[], &["--after", "5"], &["--priority", "0"]] {
        rig.add("In line", flags);
    }
    assert_contains(&rig.task(7).summary.waiting.unwrap(), "`concurrency` is 1");
    rig.release("first");

    rig.at_rest();
    assert_eq!(rig.order_of("execute"), [1, 7, 5, 3, 4, 2]);
}

#[test]
fn a_task_starts_once_its_dependencies_have_landed_and_sees_their_files() {
    let rig = Rig::new("concurrency = 3");
    rig.script("execute", "ls > $SHARED/seen-$MAESTRO_TASK; echo x > task-$MAESTRO_TASK.txt");
    let (a, b) = (rig.add("A", &[]), rig.add("B", &[]));
    let c = rig.add("C", &["--after", "1", "--after", "2"]);
    rig.land(a);
    assert_contains(&rig.waits(c, Status::Ready), "depends on task 2");
    assert_contains(&rig.refused(&["edit", "2", "--after", "3"]), "cycle");
    assert_contains(&rig.refused(&["edit", "2", "--after", "2"]), "cycle");
    assert_contains(&rig.refused(&["add", "D", "--after", "9"]), "no task 9");
    rig.land(b);

    rig.settled(c, Status::ExecReview);
    assert_eq!(rig.noted("seen-3"), ["README.md", "task-1.txt", "task-2.txt"]);
}

#[test]
fn a_cancelled_dependency_is_the_reason_and_its_hint_keeps_the_other_dependencies() {
    let rig = Rig::new("");
    rig.script("execute", ASK);
    let (a, b) = (rig.add("A", &["--hold"]), rig.add("B", &["--hold"]));
    let c = rig.add("C", &["--after", "1", "--after", "2"]);
    rig.act("cancel", a, &[]);
    assert_contains(&rig.waits(c, Status::Ready), "task 1, was cancelled");
    rig.follow_hint(c, "edit 3 --after 2");
    assert_contains(&rig.waits(c, Status::Ready), "depends on task 2");

    rig.act("cancel", b, &[]);
    rig.follow_hint(c, "edit 3 --no-after");
    rig.settled(c, Status::NeedsAttention);
}

#[test]
fn a_scope_is_held_until_its_task_lands_or_parks() {
    let rig = Rig::new("concurrency = 4");
    rig.script(
        "execute",
        &format!("if [ $MAESTRO_TASK = 1 ]; then mkdir src; echo x > src/a.rs; else {ASK}; fi"),
    );
    for scope in ["src/**", "src/*.rs", "docs/**", "**/b.rs"] {
        rig.add("Scoped", &["--scope", scope]);
    }
    assert_eq!(
        rig.statuses_at_rest(),
        [Status::ExecReview, Status::Ready, Status::NeedsAttention, Status::Ready]
    );
    assert_contains(&rig.waits(2, Status::Ready), "overlaps that of task 1");

    rig.land(1);
    assert_eq!(rig.statuses_at_rest()[1..], [Status::NeedsAttention; 3]);
}

#[test]
fn first_runs_wait_while_too_many_tasks_await_approval() {
    let rig = Rig::new("max_awaiting_review = 1");
    rig.answers("spec", r#"{"spec": "how", "acceptance": ["it works"]}"#);
    let [first, second] = ["First", "Second"].map(|title| rig.add(title, &["--complexity", "medium"]));
    assert_contains(&rig.waits(second, Status::Init), "max_awaiting_review");

    rig.act("cancel", first, &[]);
    rig.settled(second, Status::SpecReview);
}

#[test]
fn projects_share_a_daemon_and_not_their_places_pauses_or_tasks() {
    let rig = Rig::new(UNATTENDED);
    let (other, settings) = (text(&rig.path("other")), text(&rig.path("settings.toml")));
    rig.git(&["init", "-q", "-b", "trunk", &other]);
    rig.ok(&["-C", &other, "init", "--config", &settings]);
    rig.script("execute", "[ $MAESTRO_TASK != 1 ] || hold here; echo x > task-$MAESTRO_TASK.txt");
    rig.add("Here", &[]);
    rig.reached("here");
    rig.ok(&["pause"]);
    assert_contains(&rig.refused(&["-C", &other, "add", "There", "--after", "1"]), "another project");
    rig.ok(&["-C", &other, "add", "There"]);

    rig.ok(&["-C", &other, "wait"]);
    assert_eq!(rig.git(&["-C", &other, "ls-tree", "--name-only", "trunk"]), "task-2.txt");
    assert_eq!(rig.json::<Vec<TaskSummary>>(&["list"]).len(), 1);
    rig.release("here");
    assert_contains(&rig.waits(1, Status::Landing), "project is paused");
    rig.follow_hint(1, "resume");
    rig.settled(1, Status::Done);
    assert_eq!(rig.on_main("task-2.txt"), None);
}
