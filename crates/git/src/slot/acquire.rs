//! Hands a slot to a task, and takes it back.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use maestro_rules::{CommitId, TreeId};

use super::admin::BEFORE_SETUP_FILE;
use super::status::Status;
use super::{Saved, Slot, Worktree};
use crate::error::At;
use crate::files::{children, delete};
use crate::trees::Entry;
use crate::{Error, Result};

/// About 5,000 files. Hashing fewer again costs less than waiting to avoid it.
const LARGE_INDEX_BYTES: u64 = 400_000;

#[derive(Clone, Copy, Debug)]
pub enum Position<'a> {
    /// At the branch's tip. A branch that does not exist is made at `start`.
    Branch {
        name: &'a str,
        start: &'a CommitId,
    },
    Detached(&'a CommitId),
    /// Detached, in a slot where only commands run. What they left is nobody's work, and is not saved.
    Scratch(&'a CommitId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acquired {
    pub head: CommitId,
    /// What the slot's last user left.
    pub saved: Saved,
}

impl Slot {
    /// Makes the worktree, or resets it while keeping ignored and sheltered files. One that is already on this
    /// branch keeps its uncommitted edits.
    pub fn acquire(&self, position: Position, submodules: bool) -> Result<Acquired> {
        let repository = &self.repository;
        repository.check_filters()?;
        let (branch, tip, start) = match position {
            Position::Branch { name, start } => (Some(name), repository.tip(name)?, start),
            Position::Detached(commit) | Position::Scratch(commit) => (None, None, commit),
        };
        if branch.is_some() && tip.is_none() {
            repository.expect_ref_update();
        }
        let head = tip.as_ref().unwrap_or(start).clone();
        let tree = repository.tree_of(&head)?;
        let mut attached = self.attach()?;
        if let Some(worktree) =
            attached.take_if(|worktree| tip.is_some() && worktree.state.branch.as_deref() == branch)
        {
            return Ok(Acquired { head: worktree.rejoin_branch()?.1, saved: worktree.saved });
        }
        if let Some(name) = branch.filter(|_| tip.is_some())
            && let Some(other) =
                repository.checkouts_using(name)?.into_iter().find(|other| other.git_dir != self.admin)
        {
            return Err(Error::BranchInUse { name: name.into(), checkout: other.folder });
        }
        let mut worktree = match attached {
            Some(mut worktree) => {
                let is_scratch = matches!(position, Position::Scratch(_)) && worktree.state.branch.is_none();
                let (status, old) =
                    if is_scratch { (worktree.status()?, worktree.head()?) } else { worktree.vacate()? };
                worktree.clean(status, &old)?;
                worktree.switch(&old, &head)?;
                worktree
            }
            None => self.create(&head).and_then(|worktree| worktree.fill(&head))?,
        };
        if submodules {
            worktree.state.submodules.get_or_insert_default();
        }
        worktree.populate_submodules(&tree)?;
        // The branch comes last, so that no failure leaves one behind.
        if let Some(name) = branch {
            if !repository.swap_branch(name, tip.as_ref(), Some(&head))? {
                return self.acquire(position, submodules);
            }
            self.set_head(branch, &head)?;
        }
        (worktree.state.filled, worktree.state.branch, worktree.state.head) =
            (true, branch.map(String::from), head.clone());
        self.write_state(&worktree.state)?;
        Ok(Acquired { head, saved: worktree.saved })
    }

    /// Lets go of the branch without reading the files. Acquiring or removing the slot saves what is uncommitted.
    pub fn detach(&self) -> Result<()> {
        let Some(mut worktree) = self.attach()?.filter(|worktree| worktree.state.branch.is_some()) else {
            return self.release().map(drop);
        };
        let (_, head) = worktree.rejoin_branch()?;
        self.set_head(None, &head)?;
        worktree.record(|state| (state.branch, state.head) = (None, head.clone()))
    }

    /// Saves and clears what is uncommitted, and lets go of the branch.
    pub fn release(&self) -> Result<Saved> {
        let Some(mut worktree) = self.attach()? else {
            if let Some(state) = self.read_state()? {
                self.set_head(None, &state.head)?;
            }
            return Ok(Saved::default());
        };
        let (status, head) = worktree.vacate()?;
        worktree.clean(status, &head)?;
        Ok(worktree.saved)
    }
}

impl Worktree<'_> {
    /// Saves all that only this worktree holds, and detaches it. Returns what is left to clean, and HEAD.
    pub(super) fn vacate(&mut self) -> Result<(Status, CommitId)> {
        let head = self.head()?;
        let is_on_branch = self.repository.head_branch(&self.slot.admin)?.is_some();
        if !is_on_branch && head != self.state.head {
            self.keep(self.saved_name(&head, &self.repository.tree_of(&head)?), &head)?;
        }
        self.slot.set_head(None, &head)?;
        let status = self.status()?;
        self.save(&status, &head)?;
        self.save_submodules()?;
        delete(&self.slot.admin.join(BEFORE_SETUP_FILE))?;
        self.record(|state| (state.branch, state.head) = (None, head.clone()))?;
        Ok((status, head))
    }

    /// Writes only the files that differ. The rest must be as `old` has them.
    pub(super) fn switch_files(&mut self, old: &TreeId, new: &TreeId) -> Result<()> {
        if old != new {
            self.drop_submodules_not_in(new)?;
            self.write_files(&[old.as_str(), new.as_str()])?;
        }
        Ok(())
    }

    fn switch(&mut self, old: &CommitId, new: &CommitId) -> Result<()> {
        let trees = [self.repository.tree_of(old)?, self.repository.tree_of(new)?];
        let ignore_files = |tree: &TreeId| -> Result<Vec<Entry>> {
            let landmarks = self.repository.landmarks(tree.as_str())?;
            Ok(landmarks.iter().filter(|entry| entry.is_named(".gitignore")).cloned().collect())
        };
        let ignores_the_same = ignore_files(&trees[0])? == ignore_files(&trees[1])?;
        self.switch_files(&trees[0], &trees[1])?;
        self.slot.set_head(None, new)?;
        // A cache that only the last task ignored would otherwise enter the next one's commit.
        if ignores_the_same { Ok(()) } else { self.clean(self.status()?, new) }
    }

    fn fill(mut self, head: &CommitId) -> Result<Self> {
        let has_leftovers = children(&self.slot.folder)?.len() > 1;
        self.slot.set_head(None, head)?;
        self.end_merge()?;
        self.reset_files(head)?;
        self.settle_index()?;
        if has_leftovers {
            self.clean(self.status()?, head)?;
        }
        Ok(self)
    }

    /// Git hashes, again and again, every file written in the same second as the index, in case it changed within
    /// that second. Nobody else writes here yet, so once the second is over the index can be dated after it.
    fn settle_index(&self) -> Result<()> {
        let index = self.slot.admin.join("index");
        let written = fs::metadata(&index).at(&index)?;
        if written.len() < LARGE_INDEX_BYTES {
            return Ok(());
        }
        let second = written.modified().at(&index)?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let next = UNIX_EPOCH + Duration::from_secs(second + 1);
        // File times come from a clock that may be a tick behind.
        let wait = (next + Duration::from_millis(20)).duration_since(SystemTime::now()).unwrap_or_default();
        if wait > Duration::from_secs(2) {
            return Ok(());
        }
        thread::sleep(wait);
        File::open(&index).and_then(|index| index.set_modified(next)).at(&index)
    }
}
