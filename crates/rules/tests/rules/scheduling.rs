//! What starts, and in which order.

use maestro_rules::*;

use crate::sim::{PROJECT, Sim, plan, settings};

fn sized(complexity: Complexity) -> NewTask {
    NewTask { complexity: Some(complexity), ..NewTask::titled("a task") }
}

fn scoped(glob: &str) -> NewTask {
    NewTask { scope: vec![glob.into()], ..NewTask::titled("a task") }
}

fn after(dep: TaskId) -> Edit {
    Edit { deps: Some(vec![dep]), ..Edit::default() }
}

#[test]
fn the_order_is_priority_then_what_unblocks_most_then_age() {
    let mut sim = Sim::new(settings());
    let task = |source: &str, priority, deps: &[&str]| NewTask {
        priority,
        source: Some(source.into()),
        deps: deps.iter().map(|dep| Dependency::Source((*dep).into())).collect(),
        ..NewTask::titled(source)
    };
    let tasks = vec![
        task("low", Priority::LOW, &[]),
        task("older", Priority::NORMAL, &[]),
        task("newer", Priority::NORMAL, &[]),
        task("unblocks one", Priority::NORMAL, &[]),
        task("unblocks two", Priority::NORMAL, &[]),
        task("urgent", Priority::URGENT, &[]),
        task("a", Priority::URGENT, &["unblocks one"]),
        task("b", Priority::LOW, &["unblocks two"]),
        task("c", Priority::LOW, &["b"]),
    ];
    sim.ask(|turn| turn.add(PROJECT, tasks)).unwrap();
    sim.settle();
    let authors = sim.runs().filter(|run| run.step == Step::Execute);
    let order: Vec<&str> = authors.map(|run| sim.task(run.task).title.as_str()).collect();
    assert_eq!(order, ["urgent", "unblocks two", "unblocks one", "older", "newer", "low"]);
}

#[test]
fn autonomy_says_what_starts_and_whether_the_switches_act() {
    use Status::*;
    for (autonomy, by_itself, once_started) in [
        (Autonomy::Manual, [Ready, Init, Ready], [ExecReview, SpecReview, ExecReview]),
        (Autonomy::AutoEasy, [ExecReview, Init, Ready], [ExecReview, SpecReview, ExecReview]),
        (Autonomy::AutoApproved, [Done, SpecReview, Ready], [Done, SpecReview, Done]),
    ] {
        let mut sim = Sim::new(Settings { autonomy, auto_approve_exec: true, ..settings() });
        let held = NewTask { release: Release::Held, ..sized(Complexity::Easy) };
        let ids = [sized(Complexity::Easy), sized(Complexity::Medium), held].map(|task| sim.add(task));
        sim.settle();
        assert_eq!(ids.map(|id| sim.status(id)), by_itself, "{autonomy}");
        ids.into_iter().for_each(|id| drop(sim.ask(|turn| turn.start_task(id))));
        sim.settle();
        assert_eq!(ids.map(|id| sim.status(id)), once_started, "{autonomy}");
    }
}

#[test]
fn only_a_plan_of_five_or_fewer_easy_subtasks_approves_itself() {
    use Complexity::*;
    for (subtasks, expected) in [
        (&[Easy; 5][..], Status::Decomposed),
        (&[Easy; 6], Status::PlanReview),
        (&[Easy, Medium], Status::PlanReview),
    ] {
        let mut sim = Sim::new(Settings { auto_approve_plan: true, ..settings() });
        let id = sim.add(sized(Hard));
        sim.answer(Step::Decompose, RunEnd::of(Ok(Answer::Plan(plan(subtasks)))));
        assert_eq!(sim.status(id), expected);
    }
}

#[test]
fn a_scope_is_held_through_approval_and_edits_until_its_task_lands() {
    let mut sim = Sim::new(Settings { concurrency: 3, ..settings() });
    let [first, second, apart] = ["src/**", "src/a.rs", "docs"].map(|glob| sim.add(scoped(glob)));
    sim.settle();
    assert_eq!(sim.status(apart), Status::ExecReview);
    sim.ask(|turn| turn.pause(first)).unwrap();
    sim.ask(|turn| turn.edit(first, Edit { scope: Some(vec!["src".into()]), ..Edit::default() })).unwrap();
    assert_eq!(sim.why(second), "waiting.scope");
    sim.resume(first).unwrap();
    sim.approve(&[first]);
    sim.settle();
    assert_eq!(sim.status(second), Status::ExecReview);
}

#[test]
fn a_task_lets_go_of_a_scope_that_its_new_dependency_needs() {
    let mut sim = Sim::new(settings());
    let [first, second] = ["src", "src"].map(|glob| sim.add(scoped(glob)));
    sim.settle();
    let refusal = sim.ask(|turn| turn.edit(first, after(second))).unwrap_err();
    assert_eq!(refusal.message.key, "refused.too_late_to_wait");
    sim.ask(|turn| turn.reject(first, "do the other first").and(turn.edit(first, after(second)))).unwrap();
    sim.settle();
    assert_eq!((sim.why(first).as_str(), sim.status(second)), ("waiting.dependencies", Status::ExecReview));
}

#[test]
fn subtasks_wait_for_a_dependency_that_was_added_to_their_plan() {
    let mut sim = Sim::new(settings());
    let [dep, parent] = [Complexity::Easy, Complexity::Hard].map(|complexity| sim.add(sized(complexity)));
    sim.settle();
    sim.ask(|turn| turn.edit(parent, after(dep))).unwrap();
    sim.approve(&[parent]);
    sim.settle();
    assert!(sim.task(parent).children.iter().all(|&child| sim.why(child) == "waiting.dependencies"));
}

#[test]
fn a_cycle_through_a_parent_is_refused_and_a_cancelled_child_parks_it() {
    let mut sim = Sim::new(settings());
    let parent = sim.add(sized(Complexity::Hard));
    let later = sim.add(NewTask { deps: vec![Dependency::Task(parent)], ..sized(Complexity::Easy) });
    sim.settle();
    sim.ask(|turn| turn.pause_project(PROJECT)).unwrap();
    sim.approve(&[parent]);
    let child = sim.task(parent).children[0];
    assert_eq!(sim.ask(|turn| turn.edit(child, after(later))).unwrap_err().message.key, "refused.cycle");
    sim.ask(|turn| turn.cancel(child)).unwrap();
    assert_eq!(sim.why(parent), "parked.child_cancelled");
    sim.ask(|turn| turn.cancel(parent)).unwrap();
    assert_eq!(sim.why(later), "waiting.cancelled_dependency");
}

#[test]
fn only_first_runs_wait_for_the_review_backlog() {
    let mut sim = Sim::new(Settings { max_awaiting_review: 2, ..settings() });
    let ids = [(); 3].map(|()| sim.add(sized(Complexity::Easy)));
    sim.settle();
    assert_eq!(sim.why(ids[2]), "waiting.review_backlog");
    sim.configure(|settings| settings.max_awaiting_review = 1);
    sim.ask(|turn| turn.reject(ids[0], "again")).unwrap();
    assert_eq!((sim.status(ids[0]), sim.status(ids[2])), (Status::Executing, Status::Ready));
}
