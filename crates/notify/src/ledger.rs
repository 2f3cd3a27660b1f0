//! What one receiver has been told, so that nothing is told twice.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use maestro_rules::forge::Phase;
use maestro_rules::{Event, ProjectId, Status, TaskId, Timestamp, What};
use serde::{Deserialize, Serialize};

use crate::News;

/// An obstacle such as an expired login seems to go each time that it is tried again.
const GONE_FOR_GOOD: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The last event that was read.
    pub cursor: u64,
    /// Tasks that are done, and still to be told.
    pub done: Vec<TaskId>,
    /// Likewise, the projects whose forge is done.
    pub forged: BTreeSet<ProjectId>,
    /// Tasks that were told to await approval or to be parked, and have not moved since.
    stopped: BTreeSet<TaskId>,
    /// Other obstacles that were told, each with the time since which it has been gone.
    obstacles: BTreeMap<String, Option<Timestamp>>,
}

impl Ledger {
    pub fn starting_after(cursor: u64) -> Self {
        Self { cursor, ..Self::default() }
    }

    pub fn read(&mut self, id: u64, event: &Event) {
        self.cursor = id;
        match (event.task, &event.what) {
            (Some(task), What::StatusChanged { to, .. }) => {
                self.stopped.remove(&task);
                self.done.extend((*to == Status::Done).then_some(task));
            }
            (_, What::ForgeChanged { phase: Phase::Done, pause: None, .. }) => {
                self.forged.extend([event.project])
            }
            _ => {}
        }
    }

    /// The part of what now stands in the way that is news, and the ledger for once that and what is done are told.
    /// Obstacles with the same key are one.
    pub fn sift(
        &mut self,
        stopped: Vec<News>,
        obstacles: BTreeMap<String, News>,
        now: Timestamp,
    ) -> (Vec<News>, Self) {
        self.obstacles.retain(|key, gone| {
            let is_over = gone.is_some_and(|since| now.since(since) > GONE_FOR_GOOD);
            *gone = if obstacles.contains_key(key) { None } else { gone.or(Some(now)) };
            !is_over
        });
        let mut told = Self { done: Vec::new(), forged: BTreeSet::new(), ..self.clone() };
        let stopped = stopped
            .into_iter()
            .filter(|item| item.task.as_ref().is_some_and(|(id, _)| told.stopped.insert(*id)));
        let obstacles = obstacles
            .into_iter()
            .filter_map(|(key, item)| told.obstacles.insert(key, None).is_none().then_some(item));
        (stopped.chain(obstacles).collect(), told)
    }
}

#[cfg(test)]
mod tests {
    use maestro_config::Occasion;
    use maestro_rules::message;

    use super::*;

    #[test]
    fn an_obstacle_that_flickers_is_news_once() {
        let obstacle = News {
            occasion: Occasion::NeedsPerson,
            project: ProjectId(1),
            project_name: "kit".into(),
            task: None,
            what: message!("waiting.project_paused"),
        };
        let mut ledger = Ledger::default();
        let mut news_at = |minute: i64, stands: bool| {
            let obstacles = stands.then(|| ("login".to_owned(), obstacle.clone())).into_iter().collect();
            let (news, told) = ledger.sift(Vec::new(), obstacles, Timestamp(minute * 60_000));
            ledger = told;
            news.len()
        };
        let looks = [(0, true), (60, true), (120, false), (121, true), (122, false), (150, true)];
        assert_eq!(looks.map(|(minute, stands)| news_at(minute, stands)), [1, 0, 0, 0, 0, 1]);
    }
}
