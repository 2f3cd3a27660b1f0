//! Makes git follow the target's attributes, whatever a task has done to its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::command::Command;
use crate::error::At;
use crate::files::{fingerprint, publish, read};
use crate::trees::{SUBMODULE, SYMLINK};
use crate::{Error, Repository, Result};

/// The first version that honours `GIT_ATTR_SOURCE`.
const HAS_ATTR_SOURCE: (u32, u32) = (2, 41);

/// The attribute files that can be trusted, and their text.
pub(crate) struct Attributes {
    committed: Vec<(PathBuf, Vec<u8>)>,
    local: Vec<u8>,
}

impl Attributes {
    /// What follows `prefix` in each attribute that starts with it.
    fn values(&self, prefix: &str) -> BTreeSet<String> {
        let mut values = BTreeSet::new();
        for text in self.committed.iter().map(|(_, text)| text).chain([&self.local]) {
            let text = String::from_utf8_lossy(text);
            let rules = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let attributes = rules.flat_map(|rule| rule.split_whitespace().skip(1));
            values
                .extend(attributes.filter_map(|attribute| attribute.strip_prefix(prefix)).map(String::from));
        }
        values
    }

    pub fn mention(&self, attribute: &str) -> bool {
        !self.values(attribute).is_empty()
    }

    fn filters(&self) -> BTreeSet<String> {
        let mut filters = self.values("filter=");
        filters.remove("");
        filters
    }
}

impl Repository {
    pub(crate) fn attributes(&self) -> Result<Attributes> {
        let mut committed = Vec::new();
        for entry in self.landmarks(self.tree_of(&self.target_tip()?)?.as_str())?.iter() {
            if entry.is_named(".gitattributes") && ![SYMLINK, SUBMODULE].contains(&entry.content.mode) {
                committed.push((entry.path.clone(), self.read_object(&entry.content.id)?));
            }
        }
        let local = self.git_dir().join("info/attributes");
        Ok(Attributes { committed, local: read(&local)?.unwrap_or_default() })
    }

    /// Git passes files through unchanged when a filter is not set up, which would commit them in the wrong form.
    pub(crate) fn check_filters(&self) -> Result<()> {
        for filter in self.attributes()?.filters() {
            let config = self.config()?;
            let command = |kind| config.values.get(&format!("filter.{filter}.{kind}"));
            let program = ["process", "clean", "smudge"]
                .into_iter()
                .find_map(|kind| command(kind)?.split_whitespace().next());
            let is_plain = |program: &str| program.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let is_required = config.is_on(&format!("filter.{filter}.required"));
            if program
                .is_none_or(|program| is_required && is_plain(program) && !self.0.git.has_program(program))
            {
                return Err(Error::FilterMissing { filter });
            }
        }
        Ok(())
    }

    /// For diffs and merges of commits: no index, and a work tree that holds the attribute files alone.
    pub(crate) fn following(&self, attributes: &Attributes) -> Result<Command> {
        let name = format!("attributes-{}", fingerprint(format!("{:?}", attributes.committed)));
        let folder = self.git_dir().join("maestro").join(name);
        if !folder.exists() {
            let draft = self.scratch()?;
            for (path, text) in &attributes.committed {
                let file = draft.path().join(path);
                fs::create_dir_all(file.parent().unwrap_or(draft.path()))
                    .and_then(|()| fs::write(&file, text))
                    .at(&file)?;
            }
            // Renaming replaces an empty folder, which another thread's git may be standing in.
            fs::write(draft.path().join("keep"), "").at(draft.path())?;
            publish(draft, &folder)?;
        }
        Ok(self
            .0
            .guarded
            .clone()
            .worktree(self.git_dir(), &folder)
            .env("GIT_INDEX_FILE", folder.join(".git/index")))
    }

    /// For a worktree that runs have written to. An older git reads the worktree's attributes whatever we do,
    /// so there the filters that the target does not use are switched off.
    pub(crate) fn distrusting(&self, git_dir: &Path, folder: &Path) -> Result<Command> {
        let command = self.0.guarded.clone().worktree(git_dir, folder);
        if self.0.version >= HAS_ATTR_SOURCE {
            return Ok(command.env("GIT_ATTR_SOURCE", self.target_tip()?.as_str()));
        }
        self.with_only_filters(command, &self.attributes()?.filters())
    }

    pub(crate) fn with_only_filters(&self, command: Command, allowed: &BTreeSet<String>) -> Result<Command> {
        let config = self.config()?;
        let others: BTreeSet<_> = config.filters().filter(|filter| !allowed.contains(*filter)).collect();
        let off =
            |filter| ["clean", "smudge", "process", "required"].map(|key| format!("filter.{filter}.{key}="));
        Ok(command.config(others.into_iter().flat_map(off)))
    }
}
