//! What a store would hold if it wrote only what each turn's `Changes` names.

use std::collections::BTreeMap;

use maestro_rules::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Default)]
pub struct Disk {
    projects: BTreeMap<ProjectId, Project>,
    pub tasks: BTreeMap<TaskId, Task>,
    pub effects: BTreeMap<EffectId, Effect>,
    pauses: Vec<AgentPause>,
    forges: BTreeMap<ProjectId, std::sync::Arc<forge::Forge>>,
    attempts: BTreeMap<(TaskId, u32), Attempt>,
    effects_started: u32,
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).expect("JSON")).expect("what was written")
}

impl Disk {
    pub fn store(&mut self, state: &State, changes: &Changes) {
        self.projects.extend(changes.projects.iter().map(|&id| (id, state.project(id).clone())));
        self.tasks.extend(changes.tasks.iter().map(|&id| (id, state.task(id).clone())));
        self.attempts.extend(changes.attempts.clone());
        for &id in &changes.effects {
            self.effects.remove(&id);
            self.effects.extend(state.effect(id).map(|effect| (id, effect.clone())));
            self.effects_started = state.effects_started();
        }
        if changes.pauses {
            self.pauses = state.pauses().cloned().collect();
        }
        self.forges.extend(changes.forges.iter().filter_map(|&id| Some((id, state.forge(id)?.clone()))));
        let is_stored = |project: &Project| self.forges.get(&project.id) == state.forge(project.id);
        assert!(state.projects().iter().all(is_stored), "a forge changed unnamed");
        assert!(self.projects.values().eq(state.projects()), "a project changed unnamed");
        assert!(self.tasks.values().eq(state.tasks()), "a task changed unnamed");
        assert!(self.effects.values().eq(state.effects()), "an effect changed unnamed");
        assert!(self.pauses.iter().eq(state.pauses()), "a pause changed unnamed");
        for &id in &changes.tasks {
            if let Some(attempt) = &state.task(id).detail.attempt {
                assert_eq!(
                    self.attempts.get(&(id, attempt.number)),
                    Some(attempt),
                    "an attempt changed unnamed"
                );
            }
        }
    }

    pub fn restore(&self) -> State {
        let task =
            |task: &Task| Task { detail: through_json::<Detail>(&task.detail).into(), ..through_json(task) };
        let state = State::restore(
            self.projects.values().map(through_json).collect(),
            self.tasks.values().map(task).collect(),
            self.effects.values().map(through_json).collect(),
            through_json(&self.pauses),
            self.effects_started,
        );
        state
            .expect("every project and task")
            .with_forges(self.forges.values().map(|forge| through_json(&**forge)).collect())
    }
}
