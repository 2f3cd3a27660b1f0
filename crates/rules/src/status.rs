//! A task's sixteen statuses, and the moves between them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};
use utoipa::ToSchema;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    Serialize,
    Deserialize,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Init,
    Analyzing,
    PlanReview,
    Decomposed,
    Speccing,
    SpecReview,
    Ready,
    Queued,
    Executing,
    ExecReview,
    Landing,
    Done,
    Failed,
    NeedsAttention,
    Paused,
    Cancelled,
}

impl Status {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }

    /// Whether a person approves or rejects next.
    pub fn awaits_approval(self) -> bool {
        matches!(self, Self::PlanReview | Self::SpecReview | Self::ExecReview)
    }

    /// Whether the next run, if there is one, is a planner's.
    pub fn is_planning(self) -> bool {
        matches!(self, Self::Init | Self::Analyzing | Self::Speccing)
    }

    /// Whether the scheduler gives a task in this status its next place.
    pub(crate) fn is_schedulable(self) -> bool {
        self.is_planning() || matches!(self, Self::Ready | Self::Queued)
    }

    pub fn can_become(self, next: Self) -> bool {
        use Status::*;
        let onward: &[Self] = match self {
            Done | Cancelled => return false,
            Paused => return !matches!(next, Paused | Done | Executing),
            Init => &[Analyzing, Speccing, Ready, Failed],
            // A new complexity sends a task that has not been executed back to `Init`.
            Analyzing => &[PlanReview, Failed, Init],
            Speccing => &[SpecReview, Failed, Init],
            PlanReview => &[Decomposed, Analyzing, Init],
            SpecReview => &[Ready, Speccing, Init],
            Ready => &[Queued, Init],
            Decomposed => &[Done, NeedsAttention],
            Queued => &[Executing],
            // Back to `Queued` when its agent is paused: that is no failure of the task's.
            Executing => &[ExecReview, Failed, NeedsAttention, Queued],
            ExecReview => &[Landing, Ready],
            Landing => &[Done, Ready, NeedsAttention],
            Failed => &[Queued, Analyzing, Speccing, Init, NeedsAttention],
            NeedsAttention => &[Ready, Queued, Analyzing, Speccing, Init, Decomposed, Landing],
        };
        matches!(next, Paused | Cancelled) || onward.contains(&next)
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    fn sources(status: Status) -> Vec<Status> {
        Status::iter().filter(|from| from.can_become(status)).collect()
    }

    #[test]
    fn work_is_done_only_by_landing_or_through_its_children() {
        assert_eq!(Status::iter().count(), 16);
        assert_eq!(sources(Status::Done), [Status::Decomposed, Status::Landing]);
        assert_eq!(sources(Status::Executing), [Status::Queued]);
    }

    #[test]
    fn every_unfinished_task_can_be_cancelled_and_no_finished_one_moves() {
        for status in Status::iter() {
            assert_eq!(status.can_become(Status::Cancelled), !status.is_finished(), "{status}");
        }
        assert!(
            Status::iter().all(|next| !Status::Done.can_become(next) && !Status::Cancelled.can_become(next))
        );
    }
}
