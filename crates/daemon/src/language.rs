//! The language of what is written for a person while no command is there to choose one.

use maestro_config::chosen_language;
use maestro_rules::{ProjectId, Settings};
use maestro_text::Language;

use crate::Daemon;

impl Daemon {
    /// The daemon's own locale never counts: it depends on which shell happened to start it.
    pub(crate) fn language(&self, settings: &Settings) -> Language {
        chosen_language(&self.home.config_file(), settings.locale.as_deref())
    }

    pub(crate) fn project_language(&self, id: ProjectId) -> Language {
        let settings = self.state().project(id).settings.clone();
        self.language(&settings)
    }
}
