//! Submodules in a slot.
//!
//! `git submodule` would write the repository's config, and believe the worktree's `.gitmodules` and `.git`
//! files. So each is fetched into a git directory of the slot's own, from where the target says it lives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use maestro_rules::{CommitId, TreeId};
use serde::{Deserialize, Serialize};

use super::Worktree;
use super::admin::SETTINGS;
use super::clean::SAVED_MESSAGE;
use super::status::Status;
use crate::bytes::{fields, records};
use crate::command::Command;
use crate::commit::private_commit;
use crate::error::At;
use crate::files::{Beneath, children, fingerprint, inspect};
use crate::trees::SUBMODULE;
use crate::{Error, Result, config};

/// A submodule that we checked out, at any depth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Populated {
    path: PathBuf,
    commit: CommitId,
}

/// A repository that holds submodules: the slot's own, or one of its submodules.
struct Parent {
    place: Command,
    path: PathBuf,
    /// The tree or commit whose pointers count.
    pointers: String,
    /// The commit whose `.gitmodules` counts.
    trusted: CommitId,
    /// Its counterpart in the user's repository, which usually has the objects already.
    users_git_dir: PathBuf,
    url: String,
}

/// Resolves `./` and `../` against the parent's address, as git does.
fn resolve_url(base: &str, mut url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    let mut folder = format!("{}/", base.trim_end_matches('/'));
    while let Some((step @ ("." | ".."), rest)) = url.split_once('/') {
        if step == ".." {
            folder.pop();
            folder.truncate(folder.rfind(['/', ':']).map_or(0, |at| at + 1));
        }
        url = rest;
    }
    folder + url
}

impl Worktree<'_> {
    /// Checks out each submodule of `tree` that is not at its commit yet, if submodules are wanted.
    pub(super) fn populate_submodules(&mut self, tree: &TreeId) -> Result<()> {
        if self.state.submodules.is_none() || self.pointers(tree)?.is_empty() {
            return Ok(());
        }
        let (repository, config) = (self.repository, self.repository.config()?);
        let remote = config
            .values
            .get(&format!("branch.{}.remote", repository.target()))
            .map_or("origin", String::as_str);
        let url = config.values.get(&format!("remote.{remote}.url")).cloned();
        self.populate_within(&Parent {
            place: repository.0.command.clone(),
            path: PathBuf::new(),
            pointers: tree.to_string(),
            trusted: repository.target_tip()?,
            users_git_dir: repository.git_dir().into(),
            url: url.unwrap_or_else(|| repository.root().to_string_lossy().into()),
        })
    }

    fn populate_within(&mut self, parent: &Parent) -> Result<()> {
        let declared = format!("{}:.gitmodules", parent.trusted);
        if parent.place.git("rev-parse --quiet --verify").arg(&declared).answer()?.is_none() {
            return Ok(());
        }
        let declared =
            config::parse(&parent.place.git("config -z --list --no-includes --blob").arg(declared).run()?);
        let mut settings: BTreeMap<_, _> = declared.clone();
        if parent.path.as_os_str().is_empty() {
            settings.extend(self.repository.config()?.values.clone());
        }
        for (key, path) in &declared {
            let Some(name) = key.strip_prefix("submodule.").and_then(|key| key.strip_suffix(".path")) else {
                continue;
            };
            let setting = |key| settings.get(&format!("submodule.{name}.{key}")).map_or("", String::as_str);
            let entry =
                parent.place.git("ls-tree -z --full-tree").args([&parent.pointers, "--", path]).run()?;
            let Some(([_, "commit", id], _)) = records(&entry).next().map(fields) else { continue };
            if setting("update") == "none" {
                continue;
            }
            let path = parent.path.join(path);
            let child = Parent {
                place: self.submodule_place(&path)?,
                pointers: id.into(),
                trusted: CommitId::new(id),
                users_git_dir: parent.users_git_dir.join("modules").join(name),
                url: resolve_url(&parent.url, setting("url")),
                path: path.clone(),
            };
            self.check_out(&child).map_err(|cause| Error::Submodule { path, cause: cause.into() })?;
            self.populate_within(&child)?;
        }
        Ok(())
    }

    fn check_out(&mut self, submodule: &Parent) -> Result<()> {
        let Parent { place, path, trusted: commit, .. } = submodule;
        let (git_dir, wanted) =
            (self.submodule_git_dir(path), Populated { path: path.clone(), commit: commit.clone() });
        self.link_folder(path, &git_dir)?;
        if self.populated().contains(&wanted) {
            return Ok(());
        }
        fs::create_dir_all(&git_dir).at(&git_dir)?;
        let format =
            if commit.as_str().len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        place.git("init --quiet --template=").arg(format).run()?;
        if place.git("cat-file -e").arg(commit.as_str()).answer()?.is_none() {
            let fetch = place.git("fetch --quiet --no-tags --no-recurse-submodules --update-shallow --");
            let nearby = [submodule.users_git_dir.clone(), self.repository.root().join(path).join(".git")];
            if !nearby.iter().any(|source| {
                source.exists()
                    && fetch.clone().args([source.as_os_str(), commit.as_str().as_ref()]).run().is_ok()
            }) {
                // As for `git submodule`, only the safe transports, and here also local paths.
                let fetch = fetch.env("GIT_PROTOCOL_FROM_USER", "0").config(["protocol.file.allow=always"]);
                fetch.args([&submodule.url, commit.as_str()]).run()?;
            }
        }
        place.git("read-tree --reset -u").arg(commit.as_str()).run()?;
        place.git("update-ref --no-deref HEAD").arg(commit.as_str()).run()?;
        self.record(|state| {
            let populated = state.submodules.get_or_insert_default();
            populated.retain(|other| other.path != wanted.path);
            populated.push(wanted);
        })
    }

    /// Saves the edits and commits made inside submodules, in the main repository, and names those submodules.
    pub(super) fn save_submodules(&mut self) -> Result<Vec<PathBuf>> {
        let mut edited = Vec::new();
        for Populated { path, commit } in self.populated() {
            if !self.is_real_folder(&path)? {
                self.forget(&path)?;
                continue;
            }
            let (place, git_dir) = (self.submodule_place(&path)?, self.submodule_git_dir(&path));
            self.link_folder(&path, &git_dir)?;
            let (status, head) =
                (Status::read(&place)?, CommitId::new(place.git("rev-parse --verify HEAD").line()?));
            if !status.has_work() && status.nested.is_empty() && head == commit {
                continue;
            }
            let tree = status.stage(&place)?;
            let name = self.saved_name(&head, &tree);
            if !self.saved.refs.contains(&name) {
                let work = private_commit(&place, &tree, &[&head], SAVED_MESSAGE)?;
                let fetch = self
                    .repository
                    .git("fetch --quiet --no-tags --no-recurse-submodules --no-write-fetch-head");
                fetch.config(["protocol.file.allow=always"]).arg(&git_dir).arg(work.as_str()).run()?;
                self.keep(name, &work)?;
            }
            edited.push(path);
        }
        Ok(edited)
    }

    /// Saves and undoes what was done inside submodules.
    pub(super) fn clean_submodules(&mut self, head: &CommitId) -> Result<()> {
        let edited = self.save_submodules()?;
        for Populated { path, commit } in
            self.populated().into_iter().filter(|one| edited.contains(&one.path))
        {
            let place = self.submodule_place(&path)?;
            for nested in Status::read(&place)?.nested {
                self.set_aside(&path.join(nested))?;
            }
            place.git("read-tree --reset -u").arg(commit.as_str()).run()?;
            place.git("update-ref --no-deref HEAD").arg(commit.as_str()).run()?;
        }
        for path in self.filled_by_others(&self.repository.tree_of(head)?)? {
            self.set_aside(&path)?;
            let folder = self.slot.folder.join(path);
            fs::create_dir(&folder).at(&folder)?;
        }
        Ok(())
    }

    /// Folders of submodules that we did not check out and that hold something, which git never shows.
    pub(super) fn filled_by_others(&self, tree: &TreeId) -> Result<Vec<PathBuf>> {
        let (populated, sheltered, mut filled) = (self.populated(), self.sheltered()?, Vec::new());
        for path in self.pointers(tree)? {
            let is_known = populated.iter().any(|one| one.path == path) || sheltered.contains(&path);
            if !is_known
                && self.is_real_folder(&path)?
                && !children(&self.slot.folder.join(&path))?.is_empty()
            {
                filled.push(path);
            }
        }
        Ok(filled)
    }

    /// Git would leave their files behind. Their edits must have been saved.
    pub(super) fn drop_submodules_not_in(&mut self, tree: &TreeId) -> Result<()> {
        for Populated { path, .. } in self.populated() {
            if !self.pointers(tree)?.iter().any(|pointer| path.starts_with(pointer)) {
                if self.is_real_folder(&path)? {
                    let folder = Beneath::reach(&self.slot.folder, &path)?.path;
                    fs::remove_dir_all(&folder).at(&folder)?;
                }
                self.forget(&path)?;
            }
        }
        Ok(())
    }

    fn forget(&mut self, path: &Path) -> Result<()> {
        self.record(|state| state.submodules.iter_mut().for_each(|all| all.retain(|one| one.path != path)))
    }

    fn populated(&self) -> Vec<Populated> {
        self.state.submodules.clone().unwrap_or_default()
    }

    fn pointers(&self, tree: &TreeId) -> Result<Vec<PathBuf>> {
        let landmarks = self.repository.landmarks(tree.as_str())?;
        Ok(landmarks
            .iter()
            .filter(|entry| entry.content.mode == SUBMODULE)
            .map(|entry| entry.path.clone())
            .collect())
    }

    /// Whether a folder is at `path`, with no link on the way to it.
    fn is_real_folder(&self, path: &Path) -> Result<bool> {
        for folder in path.ancestors() {
            if !inspect(&self.slot.folder.join(folder))?.is_some_and(|found| found.is_dir()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn submodule_git_dir(&self, path: &Path) -> PathBuf {
        self.slot.admin.join("modules").join(fingerprint(path.as_os_str().as_encoded_bytes()))
    }

    /// No filter runs here, since the only attributes are those that a run can edit.
    fn submodule_place(&self, path: &Path) -> Result<Command> {
        let place = self
            .repository
            .0
            .guarded
            .clone()
            .worktree(&self.submodule_git_dir(path), &self.slot.folder.join(path));
        self.repository.with_only_filters(place.config(SETTINGS), &BTreeSet::new())
    }
}

#[cfg(test)]
mod tests {
    use super::resolve_url;

    #[test]
    fn relative_addresses_are_resolved_against_the_parent() {
        for (base, url, resolved) in [
            ("https://example.com/team/app.git", "../lib.git", "https://example.com/team/lib.git"),
            ("https://example.com/team/app/", "../../other/lib", "https://example.com/other/lib"),
            ("git@example.com:app.git", "../lib.git", "git@example.com:lib.git"),
            ("git@example.com:team/app.git", "../../other/lib", "git@example.com:other/lib"),
            ("/code/app", "./lib", "/code/app/lib"),
            ("/code/app", "../.dotfiles", "/code/.dotfiles"),
            ("/code/app", "/elsewhere/lib", "/elsewhere/lib"),
        ] {
            assert_eq!(resolve_url(base, url), resolved);
        }
    }
}
