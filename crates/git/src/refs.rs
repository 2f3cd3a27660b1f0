//! Branches. They only ever move by compare-and-swap.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use maestro_rules::{CommitId, TreeId};

use crate::command::patiently;
use crate::process::Session;
use crate::repository::lock;
use crate::{Error, Repository, Result};

const WRITE_REFS: &str = "update-ref --no-deref -m maestro --stdin";
/// A git reads the clock and its settings once, and dates every reflog entry by that.
const WRITER_LIFE: Duration = Duration::from_secs(1);

/// Where every branch, tag and remote-tracking ref points, by full name.
pub type Refs = BTreeMap<String, String>;

/// The rules of `git check-ref-format --branch`, which also keep a name from being read as an expression.
pub fn check_branch_name(name: &str) -> Result<()> {
    let bad_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
    let is_bad = name.split('/').any(bad_part)
        || name.contains(|c: char| c.is_ascii_control() || " ~^:?*[\\".contains(c))
        || name.contains("..")
        || name.contains("@{")
        || name.starts_with('-')
        || name.ends_with('.')
        || ["@", "HEAD"].contains(&name);
    if is_bad { Err(Error::InvalidBranch { name: name.into() }) } else { Ok(()) }
}

pub(crate) fn full_name(branch: &str) -> Result<String> {
    check_branch_name(branch).map(|()| format!("refs/heads/{branch}"))
}

impl Repository {
    pub fn tip(&self, branch: &str) -> Result<Option<CommitId>> {
        self.resolve(&full_name(branch)?)
    }

    pub fn target_tip(&self) -> Result<CommitId> {
        self.tip(self.target())?.ok_or_else(|| Error::NoSuchBranch { name: self.target().into() })
    }

    /// Creates a missing target at HEAD. Without commits it gets an empty first one, which leaves the user's
    /// index and files as they are.
    pub fn ensure_target(&self) -> Result<CommitId> {
        if let Some(tip) = self.tip(self.target())? {
            return Ok(tip);
        }
        let start = match self.resolve("HEAD")? {
            Some(head) => head,
            None => {
                let empty = TreeId::new(self.git("mktree").line()?);
                let root = self.commit_tree(&empty, &[], "Start the repository")?;
                if self.refs()?.is_empty() {
                    // Otherwise the checkout would stay on a branch that never gets a commit.
                    self.git("symbolic-ref HEAD").arg(full_name(self.target())?).run()?;
                }
                root
            }
        };
        self.swap_branch(self.target(), None, Some(&start))?;
        self.target_tip()
    }

    /// Deletes a branch that is at `expected`, and says whether it is gone. One that has moved, or that a
    /// person has checked out, is kept.
    pub fn delete_branch(&self, branch: &str, expected: &CommitId) -> Result<bool> {
        if self.checkouts_using(branch)?.iter().any(|checkout| !checkout.is_slot()) {
            return Ok(self.tip(branch)?.is_none());
        }
        self.swap_branch(branch, Some(expected), None)
    }

    /// Creates a branch that keeps `commit` reachable. False if the name already points elsewhere.
    pub fn create_branch(&self, branch: &str, commit: &CommitId) -> Result<bool> {
        self.swap_branch(branch, None, Some(commit))
    }

    /// Compare two of these to see what an unsandboxed run moved.
    pub fn refs(&self) -> Result<Refs> {
        let listing = self
            .git("for-each-ref --format=%(refname):%(objectname) refs/heads refs/tags refs/remotes")
            .line()?;
        Ok(listing
            .lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(name, id)| (name.into(), id.into()))
            .collect())
    }

    /// Says whether the branch is now at `new`. `None` stands for no branch.
    pub(crate) fn swap_branch(
        &self,
        branch: &str,
        old: Option<&CommitId>,
        new: Option<&CommitId>,
    ) -> Result<bool> {
        let tip = self.tip(branch)?;
        if tip.as_ref() != old || old == new {
            return Ok(tip.as_ref() == new);
        }
        let name = full_name(branch)?;
        let instruction = match (old, new) {
            (Some(old), Some(new)) => format!("update {name} {new} {old}"),
            (None, Some(new)) => format!("create {name} {new}"),
            (Some(old), None) => format!("delete {name} {old}"),
            (None, None) => return Ok(true),
        };
        let Err(error) = patiently(|| self.update_ref(&instruction)) else { return Ok(true) };
        match self.tip(branch)? {
            tip if tip.as_ref() == old => Err(error),
            tip => Ok(tip.as_ref() == new),
        }
    }

    /// Lets git start up while other work is done, for a branch that is about to move.
    pub(crate) fn expect_ref_update(&self) {
        if let Ok(mut kept) = self.0.ref_writer.try_lock() {
            *kept = self.ref_writer(kept.take()).ok();
        }
    }

    /// One git does a whole burst of these, each in a transaction of its own. It ends at its first failure.
    fn update_ref(&self, instruction: &str) -> Result<()> {
        let mut kept = lock(&self.0.ref_writer);
        let (mut session, since) = self.ref_writer(kept.take())?;
        let asked = session.ask(&format!("start\n{instruction}\ncommit")).and_then(|_| session.hear());
        asked.map_err(|_| self.git(WRITE_REFS).failure(&session.complaint()))?;
        *kept = Some((session, since));
        Ok(())
    }

    fn ref_writer(&self, kept: Option<(Session, Instant)>) -> Result<(Session, Instant)> {
        match kept.filter(|(_, since)| since.elapsed() < WRITER_LIFE) {
            Some(fresh) => Ok(fresh),
            None => Ok((self.git(WRITE_REFS).session()?, Instant::now())),
        }
    }
}
