//! A note in the git directory by which an installation knows a repository again, wherever it has moved.

use std::path::PathBuf;

use crate::bytes::text;
use crate::files::{fingerprint, read, replace};
use crate::{Repository, Result};

impl Repository {
    fn label_file(&self) -> PathBuf {
        self.git_dir().join(format!("maestro/label-{}", fingerprint(&self.0.options.installation)))
    }

    pub fn label(&self) -> Result<Option<String>> {
        Ok(read(&self.label_file())?.map(|label| text(&label).to_string()))
    }

    pub fn set_label(&self, label: &str) -> Result<()> {
        self.own_folder()?;
        replace(&self.label_file(), label)
    }
}
