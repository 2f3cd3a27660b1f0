//! How often each thing goes wrong, and what a scripted agent answers.

use fastrand::Rng;
use maestro_rules::FailureKind::*;
use maestro_rules::*;
use strum::VariantArray;

use super::Quality;

pub const COMPLEXITIES: [Complexity; 3] = [Complexity::Easy, Complexity::Medium, Complexity::Hard];

/// Chances in percent. By default nothing goes wrong, and every run costs a dollar.
#[derive(Clone, Debug, Default)]
pub struct Weather {
    pub agent_fails: u8,
    /// The way that every failing run fails, if there is only one.
    pub failure: Option<FailureKind>,
    pub agent_asks: u8,
    pub bad_edit: u8,
    /// An edit is to one of two files that everyone edits.
    pub shared_file: u8,
    pub review_rejects: u8,
    pub flagged: u8,
    pub flaky: u8,
    /// Git fails, or a worker dies.
    pub machine_fails: u8,
    pub restart: u8,
}

pub fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn random_scope(rng: &mut Rng) -> Vec<String> {
    pick(rng, &[None, None, Some("0"), Some("1"), Some("*")]).map(str::to_owned).into_iter().collect()
}

pub fn plan(complexities: &[Complexity]) -> Plan {
    let subtask = |&complexity| PlannedTask {
        title: "a part".into(),
        complexity,
        body: String::new(),
        priority: None,
        deps: Vec::new(),
        files: Vec::new(),
    };
    Plan { plan: "Split it.".into(), subtasks: complexities.iter().map(subtask).collect() }
}

pub fn spec(files: Vec<String>) -> Spec {
    Spec { spec: "Do it.".into(), acceptance: vec!["It is done.".into()], files }
}

impl Weather {
    pub fn random(rng: &mut Rng) -> Self {
        let failure = chance(rng, 50).then(|| pick(rng, FailureKind::VARIANTS));
        let mut of = |odds: &[u8]| pick(rng, odds);
        Self {
            agent_fails: of(&[0, 0, 5, 10, 20, 30, 100]),
            failure,
            agent_asks: of(&[0, 0, 15]),
            bad_edit: of(&[0, 20, 50]),
            shared_file: of(&[0, 50, 100]),
            review_rejects: of(&[0, 0, 0, 10, 20, 100]),
            flagged: of(&[0, 20]),
            flaky: of(&[0, 0, 25]),
            machine_fails: of(&[0, 0, 3, 10]),
            restart: 2,
        }
    }

    /// `None` is an author that changes nothing.
    pub fn quality(&self, rng: &mut Rng) -> Option<Quality> {
        use Quality::*;
        let bad =
            [None, Some(Harmless), Some(Red), Some(Clashing), Some(Clashing), Some(Clashing), Some(Leaking)];
        if chance(rng, self.bad_edit) { pick(rng, &bad) } else { Some(Mending) }
    }

    pub fn failure(&self, rng: &mut Rng, now: Timestamp) -> Option<AgentFailure> {
        let kind = chance(rng, self.agent_fails)
            .then(|| self.failure.unwrap_or_else(|| pick(rng, FailureKind::VARIANTS)))?;
        let resets_at =
            (kind == UsageLimit && rng.bool()).then(|| Timestamp(now.0 + rng.i64(-1000..3_600_000)));
        Some(AgentFailure { resets_at, ..AgentFailure::new(kind, "scripted") })
    }

    pub fn answer(&self, rng: &mut Rng, step: Step, depth: u8) -> Answer {
        match step {
            Step::Triage => Answer::Triage(Triage { complexity: pick(rng, &COMPLEXITIES) }),
            Step::Spec => Answer::Spec(spec(random_scope(rng))),
            Step::Decompose => {
                let allowed = &COMPLEXITIES[..if depth + 1 < MAX_DEPTH { 3 } else { 2 }];
                let mut plan = plan(&[Complexity::Easy, pick(rng, allowed)][..rng.usize(1..=2)]);
                plan.subtasks[0].files = random_scope(rng);
                if plan.subtasks.len() == 2 && rng.bool() {
                    plan.subtasks[0].deps = vec![2];
                }
                Answer::Plan(plan)
            }
            _ if step.writes() && chance(rng, self.agent_asks) => {
                Answer::Report(Report::Blocked("Which?".into()))
            }
            _ if step.writes() => Answer::Report(Report::Written("Done.".into())),
            _ if !step.reviews_attempt() => Answer::Forge(super::forge::answer(self, rng, step)),
            _ => {
                let (rejects, by_finding) = (chance(rng, self.review_rejects), rng.bool());
                let severity = if rejects && by_finding { Severity::MustFix } else { Severity::Suggestion };
                Answer::Review(Review {
                    verdict: if rejects && !by_finding { Verdict::Reject } else { Verdict::Approve },
                    summary: "Read.".into(),
                    findings: vec![Finding { severity, problem: "A flaw.".into(), file: None, line: None }],
                })
            }
        }
    }
}
