//! What agents are told, and how their answers are read.
//!
//! To add a step, write its template, list it in `render::TEMPLATES`, and give it an arm in [`schema`] and in
//! [`parse`].

mod answer;
mod context;
mod excerpt;
pub mod forge;
mod json_block;
mod render;
mod schema;

pub use answer::{MAX_JSON_BYTES, MAX_REPORT_BYTES, parse};
pub use context::{
    Assignment, Conflict, Context, Failure, GateCommand, Memory, Parent, Sibling, Submission, SubmittedFile,
};
pub use maestro_rules::MAX_DIFF_BYTES;
pub use render::{RenderError, correction, follow_up, prompt};
pub use schema::schema;
