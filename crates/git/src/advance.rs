//! Moves the target, and its checkouts with it.

use maestro_rules::CommitId;

use crate::checkout::{Checkout, Obstacle};
use crate::command::patiently;
use crate::process::Session;
use crate::refs::full_name;
use crate::{Repository, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advance {
    /// The target holds the new commit, since now or since an earlier call.
    Done {
        /// Branches that were to be deleted, but have moved, are checked out or are locked.
        kept: Vec<String>,
    },
    /// The target is not where it was expected. Nothing changed.
    Moved { tip: CommitId },
    /// Nothing changed.
    Blocked(Obstacle),
}

impl Repository {
    /// Moves the target from `expected` to `new`, then deletes each branch that is still at the commit given.
    ///
    /// The target stays locked while its checkouts follow, and moves last. A crash in between leaves it at
    /// `expected`, and the same call finishes the job.
    pub fn advance(
        &self,
        expected: &CommitId,
        new: &CommitId,
        delete: &[(String, CommitId)],
    ) -> Result<Advance> {
        let mut tip = self.target_tip()?;
        if tip == *expected && tip != *new {
            match self.swap_target(expected, new) {
                Ok(Some(obstacle)) => return Ok(Advance::Blocked(obstacle)),
                Ok(None) => tip = new.clone(),
                Err(error) => tip = Some(self.target_tip()?).filter(|tip| tip != expected).ok_or(error)?,
            }
        } else if tip == *new {
            let changes = self.changes(expected, new)?;
            for checkout in self.checkouts_using(self.target())? {
                checkout.catch_up(expected, new, &changes)?;
            }
        }
        if tip != *new && !self.is_ancestor(new, &tip)? {
            return Ok(Advance::Moved { tip });
        }
        let kept = delete.iter().filter(|(branch, tip)| self.delete_branch(branch, tip) != Ok(true));
        Ok(Advance::Done { kept: kept.map(|(branch, _)| branch.clone()).collect() })
    }

    /// What would block [`Repository::advance`] now. It changes nothing and takes no lock.
    pub fn obstacle(&self, expected: &CommitId, new: &CommitId) -> Result<Option<Obstacle>> {
        let changes = self.changes(expected, new)?;
        let checkouts = self.checkouts_using(self.target())?;
        checkouts.iter().find_map(|checkout| checkout.obstacle(&changes).transpose()).transpose()
    }

    fn swap_target(&self, expected: &CommitId, new: &CommitId) -> Result<Option<Obstacle>> {
        let update = self.git("update-ref --stdin -m").arg("maestro: land");
        let step = |session: &mut Session, request: &str| {
            session.ask(request).map(drop).map_err(|_| update.failure(&session.complaint()))
        };
        let changes = self.changes(expected, new)?;
        let prepare = format!("update {} {new} {expected}\nprepare", full_name(self.target())?);
        let mut transaction = patiently(|| {
            let mut session = update.session()?;
            step(&mut session, "start").and_then(|()| step(&mut session, &prepare)).map(|()| session)
        })?;
        let checkouts: Vec<Checkout> = self.checkouts_using(self.target())?;
        // A lone checkout checks itself as it follows. Of several, none may move unless all can.
        if checkouts.len() > 1
            && let Some(obstacle) = self.obstacle(expected, new)?
        {
            return Ok(Some(obstacle));
        }
        for checkout in checkouts {
            if let Some(obstacle) = checkout.follow(expected, new, &changes)? {
                return Ok(Some(obstacle));
            }
        }
        step(&mut transaction, "commit").map(|()| None)
    }
}
