//! Gathers what a run's prompt is made from.

use std::path::Path;

use maestro_git::Repository;
use maestro_prompts::{
    Assignment, Conflict, Context, Failure, GateCommand, Memory, Parent, Sibling, Submission,
};
use maestro_rules::{Attempt, Detail, Feedback, Kind, RunOrder, Setback, Step, Task, TaskId, message};
use maestro_text::{Language, saved_text, unix_lines};

use super::excerpts::Excerpt;
use super::{Doing, text};
use crate::{Error, Result};

const INSTRUCTION_FILES: [&str; 2] = ["CLAUDE.md", "AGENTS.md"];
const MOST_INSTRUCTION_BYTES: u64 = 4 << 20;

impl Doing<'_> {
    pub(super) fn prompt(&self, order: &RunOrder, task: &Task) -> Result<String> {
        let context = self.context(order, task)?;
        let resumed = order.resume.is_some();
        let rendered = match &order.correction {
            Some(fault) => maestro_prompts::correction(
                order.step,
                &context,
                &message!("daemon.verbatim", text = fault),
                resumed,
            ),
            None if resumed && !context.memory.last_failure.is_empty() => {
                maestro_prompts::follow_up(order.step, &context)
            }
            None => maestro_prompts::prompt(order.step, &context),
        };
        rendered.map_err(|cause| Error::failed(message!("daemon.prompt", cause = cause)))
    }

    fn context(&self, order: &RunOrder, task: &Task) -> Result<Context> {
        let (settings, repository, detail) = (&self.settings, self.repository()?, &task.detail);
        let is_review = order.step.reviews_attempt();
        let assignment = Assignment {
            id: task.id,
            title: task.title.clone(),
            body: self.daemon.reader().body(task.id)?,
            complexity: task.complexity,
            depth: task.depth,
            spec: detail.spec.clone(),
            scope: task.scope.clone(),
        };
        let shows_conflict = order.step == Step::Resolve || is_review;
        let submitted = detail.attempt.as_ref().filter(|_| is_review);
        Ok(Context {
            base: task.base.clone(),
            head: task.head.clone().filter(|head| Some(head) != task.base.as_ref() || is_review),
            gate_commands: settings
                .commands()
                .map(|(gate, command)| GateCommand { gate, command: command.to_owned() })
                .collect(),
            max_diff_lines: Some(settings.max_diff_lines).filter(|_| task.forge_step().is_none()),
            forge: self.briefing(order, task)?,
            memory: Memory {
                last_failure: last_failure(detail, &order.agent, is_review),
                agent_rules: settings.agent_rules.clone().unwrap_or_default(),
                parent: task.parent.map(|parent| self.parent(parent, task.id)).transpose()?,
                global_rules: self.global_rules()?,
            },
            repository_instructions: instructions(&repository)?,
            previous_plan: detail.plan.clone(),
            conflict: if shows_conflict { self.conflict(task, order.step)? } else { None },
            submission: submitted
                .map(|attempt| {
                    self.daemon
                        .excerpts
                        .of(&repository, attempt)
                        .map(|excerpt| submission(&excerpt, attempt, detail))
                })
                .transpose()?,
            language: self.daemon.language(settings).for_agents().map(str::to_owned),
            ..Context::new(assignment, &settings.target)
        })
    }

    fn global_rules(&self) -> Result<String> {
        let file = self.daemon.home.rules_file();
        match std::fs::read(&file) {
            Ok(bytes) => Ok(unix_lines(&saved_text(&text(&file), &bytes).map_err(Error::failed)?)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(Error::at(&file)(error)),
        }
    }

    /// A task's body, and its plan or spec.
    fn intent(&self, id: TaskId) -> Result<String> {
        let reader = self.daemon.reader();
        let (body, detail) = (reader.body(id)?, reader.detail(id)?);
        let planned = detail.plan.map(|plan| plan.plan).or(detail.spec.map(|spec| spec.spec));
        Ok(format!("{body}\n\n{}", planned.unwrap_or_default()).trim().to_owned())
    }

    fn parent(&self, id: TaskId, child: TaskId) -> Result<Parent> {
        let intent = self.intent(id)?;
        let state = self.daemon.state();
        let others =
            state.task(id).children.iter().filter(|&&other| other != child).map(|&other| state.task(other));
        let siblings = others.map(|task| Sibling {
            id: task.id,
            title: task.title.clone(),
            status: task.status.to_string(),
        });
        Ok(Parent { id, title: state.task(id).title.clone(), intent, siblings: siblings.collect() })
    }

    fn conflict(&self, task: &Task, step: Step) -> Result<Option<Conflict>> {
        // A remediation whose merge came out clean can still be sent back, and then has no conflicted file.
        let is_due = task.detail.conflict.is_some() || step == Step::Resolve;
        let (Some(head), Some(base), true) = (&task.head, &task.base, is_due) else { return Ok(None) };
        let conflict = task.detail.conflict.as_ref();
        let original = task.remediates().unwrap_or(task.id);
        let title = self.daemon.state().task(original).title.clone();
        Ok(Some(Conflict {
            files: conflict.map(|conflict| conflict.files.clone()).unwrap_or_default(),
            task: original,
            title,
            intent: self.intent(original)?,
            target_commit: conflict
                .and_then(|conflict| conflict.theirs.clone())
                .unwrap_or_else(|| base.clone()),
            task_commit: conflict.map_or(head, |conflict| &conflict.ours).clone(),
            reverted: match &task.kind {
                Kind::Revert { commit, .. } if conflict.is_some_and(|it| it.theirs.is_none()) => {
                    Some(commit.clone())
                }
                _ => None,
            },
        }))
    }
}

/// Reviewers hear only what the person said. Earlier findings reach them with the submission.
fn last_failure(detail: &Detail, agent: &str, is_review: bool) -> Vec<Failure> {
    let mut parts = Vec::new();
    if !is_review {
        match detail.setback.clone() {
            Some(Setback::NoChange) => parts.push(Failure::NoChanges { denials: detail.denials.clone() }),
            Some(Setback::Gates(results)) => parts.push(Failure::Gates { results, on_landing: false }),
            Some(Setback::MergedTree(red)) => {
                parts.push(Failure::Gates { results: vec![red], on_landing: true })
            }
            Some(Setback::Reviews(rejections)) => parts.extend(
                rejections
                    .into_iter()
                    .map(|by| Failure::Review { summary: by.review.summary, findings: by.review.findings }),
            ),
            None => {}
        }
        let error = detail.error.as_ref().map(|error| Language::English.say(&error.message(agent)));
        parts.extend(error.map(|detail| Failure::AgentError { detail }));
    }
    parts.extend(detail.feedback.iter().cloned().map(|feedback| match feedback {
        Feedback::Rejection(reason) => Failure::Rejected { reason },
        Feedback::Note(note) => Failure::Note { note },
        Feedback::Answer { question, answer } => Failure::Answered { question, answer },
    }));
    parts
}

/// From the target, so that a change cannot instruct its own reviewers through them.
fn instructions(repository: &Repository) -> Result<String> {
    let tip = repository.target_tip()?;
    let mut texts = Vec::new();
    for name in INSTRUCTION_FILES {
        if let Some(bytes) = repository.read_file(&tip, Path::new(name), MOST_INSTRUCTION_BYTES)? {
            texts.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    // One is often a link to the other, and a link's content is the other's name.
    texts.retain(|text| !INSTRUCTION_FILES.contains(&text.as_str()));
    texts.dedup();
    Ok(texts.join("\n\n"))
}

fn submission(excerpt: &Excerpt, attempt: &Attempt, detail: &Detail) -> Submission {
    let earlier = match &detail.setback {
        Some(Setback::Reviews(rejections)) => &rejections[..],
        _ => &[],
    };
    Submission {
        report: attempt.report.clone(),
        gates: attempt.gates.clone(),
        flags: attempt.flags.clone(),
        earlier_findings: earlier.iter().flat_map(|by| by.review.findings.clone()).collect(),
        files: excerpt.files.clone(),
        diff: String::from_utf8_lossy(&excerpt.start).into_owned(),
    }
}
