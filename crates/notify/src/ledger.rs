//! What one receiver has been told, so that nothing is told twice.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use maestro_rules::{Event, Status, TaskId, Timestamp, What};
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
        if let (Some(task), What::StatusChanged { to, .. }) = (event.task, &event.what) {
            self.stopped.remove(&task);
            self.done.extend((*to == Status::Done).then_some(task));
        }
    }

    /// The part of what now stands in the way that is news, and the ledger for once that and `done` are told.
    pub fn sift(&mut self, stopped: Vec<News>, obstacles: Vec<News>, now: Timestamp) -> (Vec<News>, Self) {
        let standing: BTreeSet<String> = obstacles.iter().map(key).collect();
        self.obstacles.retain(|key, gone| {
            let is_over = gone.is_some_and(|since| now.since(since) > GONE_FOR_GOOD);
            *gone = if standing.contains(key) { None } else { gone.or(Some(now)) };
            !is_over
        });
        let mut told = Self { done: Vec::new(), ..self.clone() };
        let stopped = stopped
            .into_iter()
            .filter(|item| item.task.as_ref().is_some_and(|(id, _)| told.stopped.insert(*id)));
        let obstacles = obstacles.into_iter().filter(|item| told.obstacles.insert(key(item), None).is_none());
        (stopped.chain(obstacles).collect(), told)
    }
}

fn key(obstacle: &News) -> String {
    let task = obstacle.task.as_ref().map_or(0, |(id, _)| id.0);
    format!("{}/{task}/{}", obstacle.project, obstacle.what.key)
}

#[cfg(test)]
mod tests {
    use maestro_config::Occasion;
    use maestro_rules::{ProjectId, message};

    use super::*;

    #[test]
    fn an_obstacle_that_holds_up_many_tasks_or_flickers_is_news_once() {
        let obstacle = News {
            occasion: Occasion::NeedsPerson,
            project: ProjectId(1),
            project_name: "kit".into(),
            task: None,
            what: message!("waiting.project_paused"),
        };
        let mut ledger = Ledger::default();
        let mut news_at = |minute: i64, count| {
            let (news, told) =
                ledger.sift(Vec::new(), vec![obstacle.clone(); count], Timestamp(minute * 60_000));
            ledger = told;
            news.len()
        };
        let looks = [(0, 50), (60, 50), (120, 0), (121, 50), (122, 0), (150, 1)];
        assert_eq!(looks.map(|(minute, count)| news_at(minute, count)), [1, 0, 0, 0, 0, 1]);
    }
}
