//! What a reader finds.

use maestro_rules::*;
use maestro_store::EventFilter;

use crate::history::{History, PROJECT};

#[test]
fn a_task_has_its_body_runs_decisions_and_logs_in_order() {
    let history = History::populated();
    let (reader, id) = (history.store.reader().unwrap(), TaskId(2));
    assert_eq!(reader.body(id).unwrap(), "Please land after a rejection.");
    let decisions: Vec<_> = reader.approvals(id).unwrap().iter().map(|approval| approval.decision).collect();
    assert_eq!(decisions, [Decision::Reject, Decision::Approve]);
    let approvers: Vec<_> = reader.attempts(id).unwrap().iter().map(|attempt| attempt.approved_by).collect();
    assert_eq!(approvers, [None, Some(Approver::Person)]);
    let statuses: Vec<_> = reader.runs(id).unwrap().iter().map(|run| run.status).collect();
    assert_eq!(statuses, [RunStatus::Succeeded; 6]);
    let names: Vec<String> = reader.logs(id).unwrap().into_iter().map(|(_, name, _)| name).collect();
    assert_eq!(names, ["execute", "verify", "code-review", "security-review"].repeat(2));
}

#[test]
fn events_are_filtered_and_paged() {
    let history = History::populated();
    let reader = history.store.reader().unwrap();
    assert_eq!(reader.last_event().unwrap(), history.events.len() as u64);
    for project in [None, Some(PROJECT), Some(ProjectId(2))] {
        for task in [None, Some(TaskId(2))] {
            let matches = |(_, event): &(u64, Event)| {
                project.is_none_or(|id| event.project == id) && task.is_none_or(|id| event.task == Some(id))
            };
            let all: Vec<_> = (1..).zip(history.events.clone()).filter(matches).collect();
            let filter = EventFilter { project, task };
            for count in [0, 3, 10_000] {
                let after = reader.before_last(filter, count).unwrap();
                let last = &all[all.len().saturating_sub(count as usize)..];
                assert_eq!(reader.events(filter, after, 2).unwrap(), last[..last.len().min(2)]);
            }
        }
    }
    assert_eq!(reader.events(EventFilter::default(), u64::MAX, 1).unwrap(), []);
}

#[test]
fn statistics_count_first_passes_and_never_call_an_unknown_cost_zero() {
    let history = History::populated();
    let reader = history.store.reader().unwrap();
    let stats = reader.stats(PROJECT, 0).unwrap();
    assert_eq!((stats.total.runs, stats.total.runs_of_unknown_cost, stats.total.input_tokens), (13, 9, 400));
    assert_eq!((stats.landed, stats.landed_first_pass, stats.first_pass_rate), (2, 1, Some(0.5)));
    assert_eq!(stats.rejections[0], Rejections { by: "person".into(), judged: 3, rejected: 1 });
    assert_eq!(stats.by_task[0].title, "land after a rejection");
    let roles: Vec<_> =
        stats.by_role.iter().map(|role| (role.name.as_deref(), role.spending.cost_usd.is_some())).collect();
    assert_eq!(roles, [(Some("executor"), true), (Some("reviewer"), false)]);
    assert_eq!(stats.by_day[0].name.as_deref(), Some("2027-01-04"));
    assert_eq!(reader.stats(PROJECT, 3600).unwrap().by_day[0].name.as_deref(), Some("2027-01-05"));
    assert_eq!(reader.stats(ProjectId(2), 0).unwrap(), Stats::default());
}
