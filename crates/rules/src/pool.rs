//! Who has which worktree. A worktree is reused, so that starting a task costs only what changed.

use serde::{Deserialize, Serialize};

use crate::{Message, ProjectId, SlotId, TaskId, Turn, Work};

/// One for the landing queue, and one for testing the target on a failed task's behalf.
const MAX_CLEAN_SLOTS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pool {
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub id: SlotId,
    /// No agent ever runs in a clean slot, so no agent's ignored file can make a test pass there.
    pub clean: bool,
    pub state: SlotState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlotState {
    Free,
    InUse,
    Releasing,
    Removing,
    /// It could not be emptied or removed. It is not used again, and `gc` tries once more.
    Stuck(Message),
}

impl Pool {
    fn count(&self, clean: bool, state: &SlotState) -> usize {
        self.slots.iter().filter(|slot| slot.clean == clean && slot.state == *state).count()
    }

    /// A slot that is about to be free is worth waiting for: a new one costs a whole checkout and `setup`.
    pub(crate) fn releasing(&self) -> u32 {
        self.count(false, &SlotState::Releasing) as u32
    }

    pub(crate) fn has_free_task_slot(&self) -> bool {
        self.count(false, &SlotState::Free) > 0
    }

    pub(crate) fn has_clean_room(&self) -> bool {
        self.count(true, &SlotState::InUse) < MAX_CLEAN_SLOTS
    }

    pub(crate) fn take(&mut self, clean: bool) -> SlotId {
        if let Some(slot) =
            self.slots.iter_mut().find(|slot| slot.clean == clean && slot.state == SlotState::Free)
        {
            slot.state = SlotState::InUse;
            return slot.id;
        }
        let mut id = SlotId(1);
        while self.slots.iter().any(|slot| slot.id == id) {
            id.0 += 1;
        }
        self.slots.push(Slot { id, clean, state: SlotState::InUse });
        id
    }

    pub(crate) fn set(&mut self, id: SlotId, state: SlotState) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.id == id) {
            slot.state = state;
        }
    }

    /// The slots that hold nobody's work.
    pub fn collectable(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| matches!(slot.state, SlotState::Free | SlotState::Stuck(_)))
    }
}

impl Turn<'_> {
    pub(crate) fn slot_for(&mut self, id: TaskId) -> SlotId {
        let task = self.task(id);
        task.slot.unwrap_or_else(|| {
            let slot = self.project_mut(self.task(id).project).pool.take(false);
            self.task_mut(id).slot = Some(slot);
            slot
        })
    }

    /// Gives the task's worktree back, once nothing runs in it.
    pub(crate) fn release_slot(&mut self, id: TaskId) {
        let task = self.task(id);
        let (project, Some(slot)) = (task.project, task.slot) else { return };
        if self.state.is_busy(id) {
            return;
        }
        let drop_branch = task.status == crate::Status::Cancelled;
        self.project_mut(project).pool.set(slot, SlotState::Releasing);
        self.start_for(id, Work::Release { slot, drop_empty_branch: drop_branch });
    }

    pub(crate) fn slot_released(&mut self, id: TaskId, slot: SlotId, fault: Option<Message>) {
        let task = self.task_mut(id);
        task.slot = None;
        let project = task.project;
        if let Some(fault) = &fault {
            self.notify(project, Some(id), fault.clone());
        }
        self.project_mut(project).pool.set(slot, fault.map_or(SlotState::Free, SlotState::Stuck));
    }

    /// Removes every worktree that holds nobody's work, and returns them.
    pub fn collect_slots(&mut self, project: ProjectId) -> Vec<SlotId> {
        let slots: Vec<SlotId> = self.project(project).pool.collectable().map(|slot| slot.id).collect();
        slots.iter().for_each(|&slot| self.remove_slot(project, slot));
        slots
    }

    /// Keeps as many warm worktrees as can be used at once.
    pub(crate) fn trim_pool(&mut self, id: ProjectId) {
        let project = self.project(id);
        let free = project.pool.slots.iter().filter(|slot| !slot.clean && slot.state == SlotState::Free);
        let spare: Vec<SlotId> =
            free.skip(project.settings.concurrency as usize + 1).map(|slot| slot.id).collect();
        spare.into_iter().for_each(|slot| self.remove_slot(id, slot));
    }

    fn remove_slot(&mut self, project: ProjectId, slot: SlotId) {
        self.project_mut(project).pool.set(slot, SlotState::Removing);
        self.start(project, None, Work::Remove { slot });
    }

    pub(crate) fn slot_removed(&mut self, project: ProjectId, slot: SlotId, fault: Option<Message>) {
        match fault {
            None => self.project_mut(project).pool.slots.retain(|other| other.id != slot),
            Some(fault) => {
                self.notify(project, None, fault.clone());
                self.project_mut(project).pool.set(slot, SlotState::Stuck(fault));
            }
        }
    }
}
