//! Arguments that several commands take.

use std::path::PathBuf;

use maestro_rules::{Message, Priority, TaskId};

use crate::input;

#[derive(clap::Args)]
pub struct OneTask {
    /// The task's number
    #[arg(value_parser = task_id)]
    pub id: TaskId,
}

#[derive(clap::Args)]
pub struct Body {
    /// The details of what to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read the body from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    body_file: Option<PathBuf>,
}

impl Body {
    pub fn read(self) -> Result<Option<String>, Message> {
        Ok(self.body_file.as_deref().map(input::read_text).transpose()?.or(self.body))
    }
}

pub fn task_id(text: &str) -> Result<TaskId, String> {
    text.trim().trim_start_matches('#').parse().map(TaskId).map_err(|_| say!("cli.not_an_id"))
}

pub fn priority(text: &str) -> Result<Priority, String> {
    let level = text.trim_start_matches(['P', 'p']).parse::<u8>().ok();
    level.and_then(|level| level.try_into().ok()).ok_or_else(|| say!("cli.not_a_priority"))
}
