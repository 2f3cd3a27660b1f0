//! Forge's briefs and skills. A step's prompt holds its brief, and the text of the skill files that it lists.

mod brief;
mod skills;

pub use brief::{Briefing, Inputs, RUN_STATUS_HEADING, external_content, run_status};
pub use skills::SKILLS_FOLDER;
