//! Triage, specs and plans, and what prompts remember.

use maestro_rules::{Complexity, Priority, Status, TaskId};
use serde_json::{Value, json};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text, write};

fn plan(subtasks: Value) -> Value {
    json!({"plan": "the design", "subtasks": subtasks})
}

fn part(title: &str, complexity: &str) -> Value {
    json!({"title": title, "complexity": complexity})
}

fn edit_with(rig: &Rig, id: u32, flag: &str, contents: &Value) -> crate::rig::Ran {
    let file = rig.path("edited.json");
    write(&file, &format!("\u{feff}{contents:#}\n").replace('\n', "\r\n"));
    rig.run(&["edit", &id.to_string(), flag, &text(&file)])
}

#[test]
fn triage_leads_to_a_spec_whose_edited_criteria_reach_the_author_and_the_reviewers() {
    let rig = Rig::new("");
    rig.answers("triage", json!({"complexity": "medium"}));
    rig.script(
        "spec",
        r#"[ $CALL = 1 ] || given='"as planned"'; echo "{\"spec\": \"how\", \"acceptance\": [$given]}""#,
    );
    let id = rig.add("Size me", &["--complexity", "auto"]);
    assert_eq!(rig.settled(id, Status::SpecReview).summary.complexity, Some(Complexity::Medium));
    assert_contains(&rig.prompt(id, "spec", 2), "no acceptance criteria");
    assert_contains(&rig.act("show", id, &[]), "as planned");

    let spec = json!({"spec": "my way", "acceptance": ["as I say"], "files": ["task-*"]});
    assert_eq!(edit_with(&rig, id, "--spec-file", &spec).code, Some(0));
    rig.act("approve", id, &[]);

    assert_eq!(rig.settled(id, Status::ExecReview).scope.patterns(), ["task-*"]);
    for step in ["execute", "code-review", "security-review"] {
        assert_contains(&rig.prompt(id, step, 1), "1. as I say");
    }
    assert_contains(&edit_with(&rig, id, "--spec-file", &spec).stderr, "only while it awaits approval");
}

#[test]
fn an_edited_plan_becomes_subtasks_whose_prompts_have_the_four_layers_in_order() {
    let rig = Rig::new(&format!("{UNATTENDED}\nagent_rules = 'the project rule'"));
    rig.commit("AGENTS.md", "the repository rule");
    write(&rig.maestro_home().join("rules.md"), "\u{feff}the global rule\r\n");
    rig.answers("decompose", plan(json!([part("As proposed", "easy")])));
    rig.script("code-review", "if [ $MAESTRO_TASK$CALL = 21 ]; then reject 'the finding'; else approve; fi");
    let id = rig.add("The whole", &["--complexity", "hard", "--body", "the purpose"]);
    rig.settled(id, Status::PlanReview);
    assert_contains(&rig.act("show", id, &[]), "As proposed");

    let circular = plan(json!([{"title": "Loop", "complexity": "easy", "deps": [1]}]));
    assert_contains(&edit_with(&rig, id, "--plan-file", &circular).stderr, "cycle");
    let edited = plan(json!([
        {"title": "The roof", "complexity": "easy", "priority": 0, "deps": [2], "files": ["task-2.txt"]},
        part("The walls", "easy"),
    ]));
    assert_eq!(edit_with(&rig, id, "--plan-file", &edited).code, Some(0));
    rig.act("approve", id, &[]);

    assert_eq!(rig.settled(id, Status::Done).children, [TaskId(2), TaskId(3)]);
    assert_eq!(rig.merges(), ["Merge task 3: The walls", "Merge task 2: The roof"]);
    let roof = rig.task(2);
    assert_eq!((roof.summary.priority, roof.summary.deps), (Priority::URGENT, vec![TaskId(3)]));
    assert_eq!(roof.scope.patterns(), ["task-2.txt"]);
    let prompt = rig.prompt(2, "execute", 2);
    let layers = [
        "the finding",
        "the project rule",
        "the purpose",
        "3 (done): The walls",
        "the global rule",
        "the repository rule",
        "# Task 2",
    ];
    assert!(layers.map(|layer| prompt.find(layer).expect(layer)).is_sorted(), "{prompt}");
}

#[test]
fn decomposition_stops_at_depth_four_and_parents_finish_with_their_children() {
    let rig = Rig::new(UNATTENDED);
    let (hard, easy) = (plan(json!([part("Deeper", "hard")])), plan(json!([part("The leaf", "easy")])));
    rig.script("decompose", &format!("if [ $CALL = 1 ]; then echo '{hard}'; else echo '{easy}'; fi"));
    rig.add("The root", &["--complexity", "hard"]);
    for id in 1..=3 {
        rig.settled(id, Status::PlanReview);
        assert_contains(
            &rig.prompt(id, "decompose", 1),
            &format!("depth {id}. Levels left below it: {}", 4 - id),
        );
        rig.act("approve", id, &[]);
    }

    assert_eq!(rig.statuses_at_rest(), [Status::Done; 4]);
    assert_eq!(rig.order_of("decompose"), [1, 2, 3, 3]);
    assert_contains(&rig.prompt(3, "decompose", 2), "cannot be split again");
    assert_eq!((rig.task(4).depth, rig.merges().len()), (4, 1));
}

#[test]
fn an_invalid_plan_is_asked_for_once_more_and_then_fails_the_attempt_with_no_subtask() {
    let rig = Rig::new("max_retries = 0");
    let after = |dep: u32| json!({"title": "A part", "complexity": "easy", "deps": [dep]});
    let whole = plan(json!([part("First", "easy"), part("Second", "easy")])).to_string();
    let cases = [
        (whole[..whole.len() - 20].to_owned(), "invalid answer"),
        (format!("```json\n{whole}\n```\nOr better:\n```json\n{}", &whole[..40]), "invalid answer"),
        (plan(json!([after(2), after(1)])).to_string(), "form a cycle"),
        (plan(json!([after(0)])).to_string(), "position 0"),
        (plan(json!([part("Fine", "easy"), after(3)])).to_string(), "position 3"),
        (plan(json!([])).to_string(), "0 subtasks"),
    ];
    for (answer, cause) in &cases {
        rig.answers("decompose", answer);
        let id = rig.add("Split", &["--complexity", "hard"]);
        let task = rig.settled(id, Status::NeedsAttention);
        assert_contains(&task.summary.waiting.unwrap(), cause);
        assert_eq!((task.runs.len(), task.failures, task.plan), (2, 1, None));
    }
    assert_eq!(rig.at_rest().len(), cases.len());

    rig.answers("decompose", whole);
    rig.act("retry", 1, &[]);
    rig.settled(1, Status::PlanReview);
    rig.follow_hint(2, "edit 2 --complexity easy");
    rig.settled(2, Status::ExecReview);
}

#[test]
fn only_a_small_easy_plan_within_its_tasks_scope_is_approved_by_itself() {
    let rig = Rig::new("auto_approve_plan = true");
    rig.script("execute", "hold authors");
    let scoped = |glob: &str| json!([{"title": "A part", "complexity": "easy", "files": [glob]}]);
    for subtasks in [
        json!(vec![part("A part", "easy"); 6]),
        json!([part("A part", "easy"), part("Another", "medium")]),
        scoped("docs/**"),
    ] {
        rig.answers("decompose", plan(subtasks));
        rig.settled(rig.add("Split", &["--complexity", "hard", "--scope", "src/**"]), Status::PlanReview);
    }
    rig.answers("decompose", plan(json!(vec![&scoped("src/a/*.rs")[0]; 5])));
    let id = rig.add("Split", &["--complexity", "hard", "--scope", "src/**"]);
    rig.reached("authors");
    assert_eq!(rig.task(id).children.len(), 5);
}

#[test]
fn a_cancelled_subtask_parks_its_parent_which_can_go_on_without_it() {
    let rig = Rig::new("");
    rig.answers("decompose", plan(json!([part("Wanted", "easy"), part("Unwanted", "medium")])));
    rig.answers("spec", json!({"spec": "how", "acceptance": ["it works"]}));
    let id = rig.add("Split", &["--complexity", "hard"]);
    rig.settled(id, Status::PlanReview);
    rig.act("approve", id, &[]);
    rig.at_rest();
    assert_contains(&rig.refused(&["edit", "2", "--after", "1"]), "cycle");

    rig.act("cancel", 3, &[]);
    assert_contains(&rig.waits(id, Status::NeedsAttention), "subtask 3 was cancelled");
    rig.follow_hint(id, "retry 1");
    rig.land(2);
    rig.settled(id, Status::Done);
}

#[test]
fn subtasks_wait_for_what_their_parent_was_made_to_wait_for() {
    let rig = Rig::new("");
    rig.answers("decompose", plan(json!([part("A part", "easy")])));
    let (id, first) = (rig.add("Split", &["--complexity", "hard"]), rig.add("First", &["--hold"]));
    rig.settled(id, Status::PlanReview);
    rig.act("edit", id, &["--after", &first.to_string()]);
    rig.act("approve", id, &[]);

    assert_contains(&rig.waits(3, Status::Ready), "depends on task 2");
    assert_contains(&rig.refused(&["edit", "1", "--after", "3"]), "task 3");
}

#[test]
fn a_model_is_chosen_by_role_and_complexity_then_the_project_then_the_environment() {
    let mut rig = Rig::unregistered();
    for role in ["PLAN", "EXEC", "REVIEW"] {
        rig.env.insert(format!("MAESTRO_MODEL_{role}_MEDIUM"), format!("env-{role}"));
    }
    rig.init("model = 'general'\nmodels.executor.medium = 'specific'\nmodels.reviewer.easy = 'unused'");
    let note = "echo $MAESTRO_MODEL >> $SHARED/models";
    rig.script("spec", &format!(r#"{note}; echo '{{"spec": "how", "acceptance": ["it works"]}}'"#));
    rig.script("execute", &format!("{note}; echo x > x.txt"));
    rig.script("review", &format!("{note}; approve"));
    let id = rig.add("Choose", &["--complexity", "medium"]);
    rig.settled(id, Status::SpecReview);
    rig.act("approve", id, &[]);

    let recorded: Vec<_> =
        rig.settled(id, Status::ExecReview).runs.into_iter().flat_map(|run| run.model).collect();
    assert_eq!(recorded, ["general", "specific", "env-REVIEW", "env-REVIEW"]);
    assert_eq!(rig.noted("models"), recorded);
}
