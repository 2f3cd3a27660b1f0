//! Noticing what a person does to the target while the queue waits for them, or races them.

use std::time::Duration;

use crate::{Effect, Hold, Link, Message, Project, ProjectId, Purpose, Turn, Work, message};

/// Giving up a shorter trial early saves less than watching costs.
const SHORTEST_WATCHED_TRIAL: Duration = Duration::from_secs(1);
/// Losing once is ordinary, and costs one trial at most.
const LOSSES_WORTH_TELLING: u32 = 2;

impl Project {
    /// Why nothing lands, if that is because others keep committing.
    pub(crate) fn losing_race(&self) -> Option<Message> {
        let count = self.queue.overtaken.batches;
        (count >= LOSSES_WORTH_TELLING)
            .then(|| message!("landing.overtaken", target = &self.settings.target, count = count))
    }
}

impl Turn<'_> {
    pub(super) fn tend_watch(&mut self, id: ProjectId) {
        let wanted = self.watch_of_holds(id).or_else(|| self.watch_of_target(id));
        let is_watch = |effect: &Effect| {
            effect.project == id && matches!(effect.work, Work::Watch { .. } | Work::WatchTarget { .. })
        };
        self.stop(|effect| is_watch(effect) && Some(&effect.work) != wanted.as_ref());
        if let Some(watch) = wanted.filter(|_| !self.state.effects().any(|e| is_watch(e) && !e.stopping)) {
            self.start(id, None, watch);
        }
    }

    fn watch_of_holds(&self, id: ProjectId) -> Option<Work> {
        let entries = self.project(id).queue.entries.iter();
        let holds: Vec<Hold> = entries.filter_map(|entry| entry.hold.clone()).collect();
        (!holds.is_empty() && self.state.is_queue_at_rest(id)).then_some(Work::Watch { holds })
    }

    /// A trial that starts again right after a commit has the best chance of ending before the next. A search for
    /// a culprit is not watched: what it finds is of use on any target.
    fn watch_of_target(&self, id: ProjectId) -> Option<Work> {
        let queue = &self.project(id).queue;
        let batch = queue.batch.as_ref()?;
        let is_on_trial = queue.trials.iter().any(|trial| trial.purpose == Purpose::Landing);
        let is_first_trial = batch.links.iter().all(|link| queue.result(&link.tree).is_none());
        let is_long = self.expected_trial(batch.links[0].task) >= SHORTEST_WATCHED_TRIAL;
        (is_on_trial && is_first_trial && (is_long || queue.overtaken.batches > 0))
            .then(|| Work::WatchTarget { base: batch.base.clone() })
    }

    /// The target has moved from under the batch, of which `green` had passed.
    pub(super) fn overtaken(&mut self, id: ProjectId, green: &[Link]) {
        let project = self.project_mut(id);
        let Some(batch) = project.queue.batch.take() else { return };
        let overtaken = &mut project.queue.overtaken;
        overtaken.batches += 1;
        if (1..batch.links.len()).contains(&green.len()) {
            overtaken.innocent = green.iter().map(|link| link.task).collect();
        }
        let is_news = overtaken.batches == LOSSES_WORTH_TELLING;
        if let Some(message) = project.losing_race().filter(|_| is_news) {
            self.notify(id, Some(batch.links[0].task), message);
        }
    }
}
