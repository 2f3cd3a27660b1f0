//! Keeping the disk in bounds: old logs, and worktrees that hold nobody's work.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use maestro_api::{DiskUse, GcResponse};
use maestro_rules::{EffectId, ProjectId, SlotId, SlotState};

use crate::effects::text;
use crate::room::tend_reserve;
use crate::{Daemon, Result};

const LOGS_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MOST_LOG_BYTES: u64 = 2 << 30;
const SWEEP_GAP: Duration = Duration::from_secs(60 * 60);

/// The sizes of the logs that a sweep removes, and of those it keeps.
pub(crate) struct Sweep {
    pub removed: u64,
    pub kept: u64,
}

impl Daemon {
    pub(crate) fn sweep_logs_if_due(&self) {
        let stamp = self.home.state().join("swept");
        let age = fs::metadata(&stamp)
            .and_then(|stamp| stamp.modified())
            .map(|time| time.elapsed().unwrap_or_default());
        if age.is_ok_and(|age| age < SWEEP_GAP) || fs::write(&stamp, "\n").is_err() {
            return;
        }
        self.sweep_logs(false);
    }

    /// Removes the logs of ended jobs that are too old, and then the oldest while there are too many.
    pub(crate) fn sweep_logs(&self, dry_run: bool) -> Sweep {
        let entries =
            fs::read_dir(self.home.jobs()).into_iter().flatten().flatten().map(|entry| entry.path());
        let number = |path: &Path| Some(EffectId(path.file_prefix()?.to_str()?.parse().ok()?));
        let mut jobs: Vec<(EffectId, PathBuf)> =
            entries.filter_map(|path| Some((number(&path)?, path))).collect();
        jobs.sort();
        let mut sweep = Sweep { removed: 0, kept: 0 };
        for (id, path) in jobs.into_iter().rev() {
            let Ok(found) = fs::symlink_metadata(&path) else { continue };
            let files = fs::read_dir(&path).into_iter().flatten().flatten();
            let bytes: u64 = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
            let age = found.modified().ok().and_then(|time| SystemTime::now().duration_since(time).ok());
            let is_due = age > Some(LOGS_KEPT_FOR) || sweep.kept + sweep.removed + bytes > MOST_LOG_BYTES;
            let remove = || if found.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            if is_due && self.state().effect(id).is_none() && (dry_run || remove().is_ok()) {
                sweep.removed += bytes;
            } else {
                sweep.kept += bytes;
            }
        }
        sweep
    }

    pub(crate) fn worktree_use(&self, id: ProjectId) -> Result<Vec<(SlotId, DiskUse)>> {
        let repository = self.repository(id)?;
        let slots = self.state().project(id).pool.slots.clone();
        let measure = |slot: maestro_rules::Slot| {
            let folder = self.home.worktree(id, slot.id);
            let task = self.state().tasks_of(id).find(|task| task.slot == Some(slot.id)).map(|task| task.id);
            let problem = if let SlotState::Stuck(problem) = slot.state { Some(problem) } else { None };
            (
                slot.id,
                DiskUse { path: text(&folder), bytes: repository.slot(folder).disk_usage(), task, problem },
            )
        };
        Ok(slots.into_iter().map(measure).collect())
    }

    /// Returns once the removals have ended. `until` blocks until its condition holds.
    pub fn collect_garbage(
        &self,
        id: ProjectId,
        dry_run: bool,
        until: impl Fn(&dyn Fn() -> bool),
    ) -> Result<GcResponse> {
        let is_settled = |passing: SlotState| {
            let stalled = self.live.is_clearing_stalled(id);
            stalled || self.state().project(id).pool.slots.iter().all(|slot| slot.state != passing)
        };
        self.state().find_project(id)?;
        tend_reserve(&self.home);
        self.live.nudge();
        until(&|| is_settled(SlotState::Releasing) && is_settled(SlotState::Removing));
        let before = self.worktree_use(id)?;
        let mut chosen: Vec<SlotId> =
            self.state().project(id).pool.collectable().map(|slot| slot.id).collect();
        let mut after = before.clone();
        if dry_run {
            after.retain(|(slot, _)| !chosen.contains(slot));
        } else {
            chosen = self.ask(move |turn| Ok(turn.collect_slots(id)))?;
            until(&|| is_settled(SlotState::Removing));
            after = self.worktree_use(id)?;
        }
        let is_gone = |slot: &SlotId| chosen.contains(slot) && after.iter().all(|(other, _)| other != slot);
        let removed: Vec<DiskUse> =
            before.into_iter().filter(|(slot, _)| is_gone(slot)).map(|(_, used)| used).collect();
        let logs = self.sweep_logs(dry_run);
        self.live.nudge();
        Ok(GcResponse {
            freed_bytes: logs.removed + removed.iter().map(|used| used.bytes).sum::<u64>(),
            removed,
            kept: after.into_iter().map(|(_, used)| used).collect(),
            log_bytes_removed: logs.removed,
            log_bytes_kept: logs.kept,
        })
    }
}
