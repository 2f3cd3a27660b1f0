//! Makes commits without touching any checkout.

use std::ffi::OsString;
use std::path::Path;

use maestro_rules::{CommitId, TreeId};

use crate::command::Command;
use crate::files::{read, replace_beneath};
use crate::{Error, Repository, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub commit: CommitId,
    pub tree: TreeId,
}

impl Repository {
    /// Keeps these paths out of commits in every worktree, through `info/exclude`.
    pub fn exclude(&self, patterns: &[&str]) -> Result<()> {
        let file = Path::new("info/exclude");
        let before = read(&self.git_dir().join(file))?.unwrap_or_default();
        let is_missing =
            |line: &String| before.split(|byte| *byte == b'\n').all(|known| known != line.as_bytes());
        let missing: Vec<String> =
            patterns.iter().map(|pattern| format!("/{pattern}")).filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        replace_beneath(
            self.git_dir(),
            file,
            [&before, format!("\n{}\n", missing.join("\n")).as_bytes()].concat(),
        )
    }

    /// A commit on top of `parent` in which these files have these bytes; `parent` itself if they already do.
    /// No branch moves.
    pub fn commit_files(
        &self,
        parent: &CommitId,
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
        message: &str,
    ) -> Result<Snapshot> {
        let (scratch, before) = (self.scratch()?, self.tree_of(parent)?);
        let index = self.following(&self.attributes()?)?.env("GIT_INDEX_FILE", scratch.path().join("index"));
        index.git("read-tree").arg(before.as_str()).run()?;
        let mut update = index.git("update-index --add");
        for (path, contents) in files {
            let blob = index
                .git("hash-object -w --stdin --path")
                .arg(path.as_ref())
                .input(contents.as_ref())
                .line()?;
            let mut entry = OsString::from(format!("100644,{blob},"));
            entry.push(path.as_ref());
            update = update.arg("--cacheinfo").arg(entry);
        }
        update.run()?;
        let tree = TreeId::new(index.git("write-tree").line()?);
        let commit =
            if tree == before { parent.clone() } else { self.commit_tree(&tree, &[parent], message)? };
        Ok(Snapshot { commit, tree })
    }

    /// Commits as the user, signed if they sign.
    pub(crate) fn commit_tree(
        &self,
        tree: &TreeId,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let command =
            commit_command(&self.0.command, tree, parents, message).config(["user.useConfigOnly=true"]);
        if !self.config()?.is_on("commit.gpgsign") {
            return command.line().map(CommitId::new);
        }
        command.arg("-S").limit(self.0.options.signing_timeout).line().map(CommitId::new).map_err(|error| {
            match error {
                Error::TimedOut { seconds, .. } => Error::SigningTimedOut { seconds },
                Error::Failed { cause, .. } => Error::SigningFailed { cause },
                other => other,
            }
        })
    }
}

/// A commit that never lands. It needs no identity or signer, so that neither can keep work from being saved.
pub(crate) fn private_commit(
    place: &Command,
    tree: &TreeId,
    parents: &[&CommitId],
    message: &str,
) -> Result<CommitId> {
    let mut command = commit_command(place, tree, parents, message);
    for role in ["AUTHOR", "COMMITTER"] {
        command = command
            .env(&format!("GIT_{role}_NAME"), "Maestro")
            .env(&format!("GIT_{role}_EMAIL"), "maestro@localhost");
    }
    command.line().map(CommitId::new)
}

fn commit_command(place: &Command, tree: &TreeId, parents: &[&CommitId], message: &str) -> Command {
    place
        .git("commit-tree")
        .config(["i18n.commitEncoding=UTF-8"])
        .arg(tree.as_str())
        .args(parents.iter().flat_map(|parent| ["-p", parent.as_str()]))
        .input(format!("{}\n", message.replace('\0', "").trim_end()))
}
