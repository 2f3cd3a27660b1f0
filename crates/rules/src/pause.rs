//! A usage limit, an expired login or an outage pauses that agent for every task, and burns no retry.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    AgentFailure, Effect, FailureKind, Message, Outcome, ProjectId, Role, State, Timestamp, Turn, What, Work,
    backoff, message,
};

const SHORTEST_PROBE_GAP: Duration = Duration::from_secs(1);
const LONGEST_PROBE_GAP: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentPause {
    pub agent: String,
    pub failure: AgentFailure,
    /// The project and role of the run that met it. A probe is made in their image.
    pub project: ProjectId,
    pub role: Role,
    /// The reset time if the agent gave one, else the time of the next probe.
    pub until: Timestamp,
    pub failed_probes: u32,
}

impl FailureKind {
    pub fn pauses_agent(self) -> bool {
        matches!(self, Self::Authentication | Self::Billing | Self::UsageLimit | Self::Outage)
    }
}

impl AgentPause {
    pub fn needs_person(&self) -> bool {
        matches!(self.failure.kind, FailureKind::Authentication | FailureKind::Billing)
    }

    pub fn message(&self) -> Message {
        let cause = self.failure.message(&self.agent);
        match self.failure.resets_at {
            Some(time) => message!("waiting.agent_until", cause = cause, time = time),
            None => cause,
        }
    }
}

impl State {
    pub(crate) fn is_probing(&self, name: &str) -> bool {
        self.effects().any(|effect| matches!(&effect.work, Work::Probe { agent, .. } if agent == name))
    }
}

impl Turn<'_> {
    pub(crate) fn pause_agent(
        &mut self,
        project: ProjectId,
        role: Role,
        agent: &str,
        mut failure: AgentFailure,
    ) {
        failure.resets_at = failure.resets_at.filter(|time| *time > self.now);
        let earlier = self.state.pauses.get(agent);
        let is_news = earlier.is_none_or(|earlier| earlier.failure.kind != failure.kind);
        let failed_probes = earlier.map_or(0, |earlier| earlier.failed_probes);
        let first_gap = self.project(project).settings.retry_backoff.0.max(SHORTEST_PROBE_GAP);
        let until =
            failure.resets_at.unwrap_or(self.now + backoff(first_gap, failed_probes).min(LONGEST_PROBE_GAP));
        let pause = AgentPause { agent: agent.to_owned(), failure, project, role, until, failed_probes };
        if is_news {
            let (reason, needs_person) = (pause.message(), pause.needs_person());
            self.emit(project, None, What::AgentPaused { agent: agent.to_owned(), reason, needs_person });
        }
        self.state.pauses.insert(agent.to_owned(), pause);
        self.changes.pauses = true;
    }

    fn resume_agent(&mut self, agent: &str) {
        if let Some(pause) = self.state.pauses.remove(agent) {
            self.changes.pauses = true;
            self.emit(pause.project, None, What::AgentResumed { agent: pause.agent });
        }
    }

    pub(crate) fn lift_pauses(&mut self, project: ProjectId) {
        let settings = self.project(project).settings.clone();
        Role::ALL.into_iter().for_each(|role| self.resume_agent(settings.agent_for(role)));
    }

    /// Looks again, now, at all that a person may have put right: logins, the target, their own edits.
    pub fn recheck(&mut self, project: ProjectId) {
        self.recheck_logins();
        self.look_again(project);
    }

    pub fn recheck_logins(&mut self) {
        for pause in self.state.pauses.values_mut().filter(|pause| pause.needs_person()) {
            pause.until = self.now;
            self.changes.pauses = true;
        }
    }

    pub(crate) fn tend_pauses(&mut self) {
        for pause in self.state.pauses.values().cloned().collect::<Vec<_>>() {
            let is_needed = self.state.tasks.iter().any(|task| task.status.is_schedulable());
            if pause.until > self.now {
                self.wake_at(pause.until);
            } else if pause.failure.resets_at.is_some() || !is_needed {
                self.resume_agent(&pause.agent);
            } else if !self.state.is_probing(&pause.agent) {
                self.start(pause.project, None, Work::Probe { agent: pause.agent, role: pause.role });
            }
        }
    }

    pub(crate) fn probe_ended(&mut self, effect: &Effect, agent: &str, outcome: Outcome) {
        let mut failure = None;
        if let Outcome::Ran(end) = outcome {
            self.charge(effect.project, end.usage);
            failure = end.answer.err().filter(|failure| failure.kind.pauses_agent());
        }
        let Some(pause) = self.state.pauses.get_mut(agent).filter(|_| !effect.stopping) else { return };
        pause.failed_probes += 1;
        let role = pause.role;
        match failure {
            Some(failure) => self.pause_agent(effect.project, role, agent, failure),
            // Any other fault is for a real run to meet, where it is counted and shown.
            None => self.resume_agent(agent),
        }
    }
}
