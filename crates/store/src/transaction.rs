//! Writing what one turn changed.

use std::path::Path;

use maestro_rules::{
    Approver, Attempt, Changes, Decision, EffectId, Event, GateOutcome, Run, Setback, State, Status, Task,
    Timestamp, What,
};
use rusqlite::{Params, ToSql, params};

use crate::StoreError;
use crate::column::Json;
use crate::error::InFile;
use crate::stats::{LANDING, PERSON};

/// Dropped without a commit, it stores nothing.
#[derive(Debug)]
pub struct Transaction<'a> {
    pub(crate) sql: rusqlite::Transaction<'a>,
    pub(crate) path: &'a Path,
}

impl Transaction<'_> {
    /// A turn that changed nothing does not touch the disk.
    pub fn commit(self, state: &State, changes: &Changes) -> Result<(), StoreError> {
        self.write(state, changes).in_file(self.path)?;
        self.sql.commit().in_file(self.path)
    }

    fn execute(&self, sql: &str, params: impl Params) -> rusqlite::Result<()> {
        self.sql.prepare_cached(sql)?.execute(params).map(drop)
    }

    fn write(&self, state: &State, changes: &Changes) -> rusqlite::Result<()> {
        for project in changes.projects.iter().map(|&id| state.project(id)) {
            self.execute(
                "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET root = ?2, state = ?3",
                params![project.id.0, project.root, Json(project)],
            )?;
        }
        changes.tasks.iter().try_for_each(|&id| self.write_task(state.task(id)))?;
        for (task, body) in &changes.bodies {
            self.execute("REPLACE INTO bodies VALUES (?, ?)", params![task.0, body])?;
        }
        for ((task, _), attempt) in &changes.attempts {
            self.write_attempt(state.task(*task), attempt)?;
        }
        for &id in &changes.effects {
            match state.effect(id) {
                Some(effect) => {
                    self.execute("REPLACE INTO effects VALUES (?, ?)", params![id.0, Json(effect)])?
                }
                None => self.execute("DELETE FROM effects WHERE id = ?", [id.0])?,
            }
        }
        if !changes.effects.is_empty() {
            self.execute("UPDATE counters SET effects_started = ?", [state.effects_started()])?;
        }
        if changes.pauses {
            self.execute("DELETE FROM agent_pauses", [])?;
            for pause in state.pauses() {
                self.execute("INSERT INTO agent_pauses VALUES (?, ?)", params![pause.agent, Json(pause)])?;
            }
        }
        for forge in changes.forges.iter().filter_map(|&id| state.forge(id)) {
            self.execute("REPLACE INTO forges VALUES (?, ?)", params![forge.project.0, Json(forge)])?;
        }
        changes.events.iter().try_for_each(|event| self.write_event(state, event))
    }

    /// A task that was stored as finished has forgotten its detail since, so the stored one stays.
    fn write_task(&self, task: &Task) -> rusqlite::Result<()> {
        let (parent, status) = (task.parent.map(|parent| parent.0), <&str>::from(task.status));
        let detail: &dyn ToSql = if task.detail.is_empty() { &"{}" } else { &Json(&*task.detail) };
        self.execute(
            "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
             SET status = ?4, title = ?5, state = ?6, detail = iif(status IN ('done', 'cancelled'), detail, ?7)",
            params![task.id.0, task.project.0, parent, status, task.title, Json(task), detail],
        )
    }

    fn write_attempt(&self, task: &Task, attempt: &Attempt) -> rusqlite::Result<()> {
        self.execute(
            "INSERT INTO attempts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET attempt = ?3",
            params![task.id.0, attempt.number, Json(attempt)],
        )?;
        let round = attempt.number.into();
        for result in &attempt.gates {
            let rejected = matches!(result.outcome, GateOutcome::Failed | GateOutcome::Waived);
            self.write_judgement(task, round, &result.gate.to_string(), rejected)?;
        }
        attempt.reviews.iter().try_for_each(|result| {
            self.write_judgement(task, round, &result.step.to_string(), !result.review.approves())
        })
    }

    fn write_judgement(&self, task: &Task, round: i64, judge: &str, rejected: bool) -> rusqlite::Result<()> {
        self.execute(
            "INSERT INTO judgements VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET rejected = ?5 WHERE rejected != ?5",
            params![task.project.0, task.id.0, round, judge, rejected],
        )
    }

    fn write_event(&self, state: &State, event: &Event) -> rusqlite::Result<()> {
        self.execute(
            "INSERT INTO events (project, task, event) VALUES (?, ?, ?)",
            params![event.project.0, event.task.map(|task| task.0), Json(event)],
        )?;
        let Some(task) = event.task.map(|id| state.task(id)) else { return Ok(()) };
        match &event.what {
            What::RunStarted { run } => {
                self.write_log(task, run.id, &run.step.to_string(), run.started_at)?;
                self.write_run(task, run)
            }
            What::RunEnded { run } => self.write_run(task, run),
            What::GateStarted { gate, log } => self.write_log(task, *log, &gate.to_string(), event.at),
            What::Decided { approval } => {
                let sql = "INSERT INTO approvals (task, approval) VALUES (?, ?)";
                self.execute(sql, params![task.id.0, Json(approval)])?;
                if approval.by != Approver::Person || approval.decision == Decision::Waive {
                    return Ok(());
                }
                let rejected = approval.decision == Decision::Reject;
                self.write_judgement(task, self.sql.last_insert_rowid(), PERSON, rejected)
            }
            What::Landed { .. } => self.write_judgement(task, task.attempts.into(), LANDING, false),
            What::StatusChanged {
                from: Status::Landing, to: Status::Ready | Status::NeedsAttention, ..
            } if matches!(task.detail.setback, Some(Setback::MergedTree(_))) => {
                self.write_judgement(task, task.attempts.into(), LANDING, true)
            }
            _ => Ok(()),
        }
    }

    fn write_run(&self, task: &Task, run: &Run) -> rusqlite::Result<()> {
        // An agent may report any number, and that must not stop a turn from being stored.
        let tokens = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        self.execute(
            "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                run.id.0,
                task.project.0,
                task.id.0,
                run.kind.to_string(),
                run.model,
                run.started_at.0,
                run.ended_at.map(|time| time.0),
                tokens(run.usage.input_tokens),
                tokens(run.usage.output_tokens),
                run.usage.cost_usd,
                Json(run),
            ],
        )
    }

    fn write_log(&self, task: &Task, id: EffectId, name: &str, at: Timestamp) -> rusqlite::Result<()> {
        self.execute("REPLACE INTO logs VALUES (?, ?, ?, ?)", params![task.id.0, id.0, name, at.0])
    }
}
