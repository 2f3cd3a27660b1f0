//! Forge's briefs and skills. A step's prompt holds its brief, and the text of the skill files that it lists.

mod brief;
mod skills;

pub(crate) use brief::external_content;
pub use brief::{Briefing, Inputs, RUN_STATUS_HEADING};
