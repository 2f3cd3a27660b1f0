//! A task as a pull request, for a target that only a code host may move.

use maestro_api::{ExportResponse, TaskView};
use maestro_rules::{Attempt, Message, Refusal, Status, TaskId, message};
use maestro_text::Language;

use crate::{Daemon, Result};

impl Daemon {
    pub fn export(&self, id: TaskId, language: Language) -> Result<ExportResponse> {
        let mut task = self.task_view(id)?;
        // After a conflict, only the remediation's branch merges with the target.
        let remediation = task.remediation.map(|id| self.task_view(id)).transpose()?;
        if let Some(work) = remediation.filter(|work| work.summary.status != Status::Cancelled) {
            (task.summary.branch, task.summary.head, task.attempts) =
                (work.summary.branch, work.summary.head, work.attempts);
        }
        let (summary, repository) = (&task.summary, self.repository(task.summary.project)?);
        let attempt = task.attempts.last().filter(|attempt| Some(&attempt.commit) == summary.head.as_ref());
        let (Some(attempt), Some(branch)) = (attempt, summary.branch.clone()) else {
            return Err(Refusal::conflict(message!(
                "daemon.no_change_yet",
                id = id,
                status = summary.status
            ))
            .into());
        };
        // A landed task's branch is gone.
        if !repository.create_branch(&branch, &attempt.commit)? {
            return Err(Refusal::conflict(message!("export.branch_moved", id = id, branch = branch)).into());
        }
        let body = pull_request(&task, attempt, language);
        Ok(ExportResponse {
            branch,
            target: task.target.clone(),
            head: attempt.commit.clone(),
            title: summary.title.clone(),
            body,
        })
    }
}

fn pull_request(task: &TaskView, attempt: &Attempt, language: Language) -> String {
    let say = |message: &Message| language.say(message);
    let acceptance =
        task.spec.iter().flat_map(|spec| &spec.acceptance).map(|criterion| format!("- {criterion}"));
    let gates = attempt.gates.iter().map(|result| format!("- `{}`: {}", result.gate, result.outcome));
    let unverified = (!attempt.is_verified()).then(|| format!("- {}", say(&message!("export.not_verified"))));
    let reviews = attempt.reviews.iter().flat_map(|result| {
        let (step, summary) = (result.step, &result.review.summary);
        let verdict = match result.review.approves() {
            true => message!("export.approved", step = step, summary = summary),
            false => message!("export.rejected", step = step, summary = summary),
        };
        let findings = result.review.findings.iter().map(|finding| format!("  - {}", finding.problem));
        [format!("- {}", say(&verdict))].into_iter().chain(findings)
    });
    let sections: [(Message, Vec<String>); 6] = [
        (
            message!("export.task", id = task.summary.id),
            vec![task.summary.title.clone(), format!("\n{}", task.body)],
        ),
        (message!("export.acceptance"), acceptance.collect()),
        (message!("export.report"), vec![attempt.report.clone()]),
        (message!("export.gates", commit = &attempt.commit), gates.chain(unverified).collect()),
        (
            message!("export.flags"),
            attempt.flags.iter().map(|flag| format!("- {}", say(&flag.message))).collect(),
        ),
        (message!("export.reviews"), reviews.collect()),
    ];
    let written =
        sections.into_iter().map(|(heading, lines)| (say(&heading), lines.join("\n").trim().to_owned()));
    let written = written
        .filter(|(_, text)| !text.is_empty())
        .map(|(heading, text)| format!("## {heading}\n\n{text}\n"));
    written.collect::<Vec<_>>().join("\n")
}
