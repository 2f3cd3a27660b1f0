//! The parts of forge that are neither rule nor scheduling: its files in `docs/`, research, and `forge analyze`.
//!
//! The database is the authority. Files are made from it, and are read back only for a person's edits and to adopt
//! a folder that the database does not know.

mod adopt;
mod analyze;
mod documents;
mod edits;
mod filing;
mod folder;
mod mirror;
mod research;

pub use adopt::{adoption, has_files, recorded_phase};
pub use analyze::analyze;
pub use documents::{documents, render};
pub use edits::{read_edit, revisions};
pub use filing::file;
pub use folder::{BRIEF, Folder, UNCOMMITTED, plain_text};
pub use mirror::{damage, is_current};
pub use research::{Sentinel, Sources, built_in_sentinel, reported_level, research};
