//! A slot's git directory: proof of ownership, recorded state, HEAD, and the links to and from the folder.
//!
//! It is laid out here, as gitrepository-layout(5) describes, and renamed into place. `git worktree add` builds
//! it in steps, which leaves an unmarked folder after a crash and trips up every other git meanwhile.

use std::fs::{self, Metadata};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use maestro_rules::CommitId;
use serde::{Deserialize, Serialize};

use super::submodules::Populated;
use super::{Saved, Slot, Worktree};
use crate::bytes::path_line;
use crate::checkout::REFTABLE_HEAD;
use crate::error::At;
use crate::files::{Beneath, children, delete, inspect, publish, read, replace};
use crate::refs::full_name;
use crate::{Error, Result};

pub(crate) const OWNER_FILE: &str = "maestro-owner";
const STATE_FILE: &str = "maestro-state.json";
pub(super) const SHELTER_FILE: &str = "maestro-sheltered";
pub(super) const BEFORE_SETUP_FILE: &str = "maestro-before-setup";

/// The worktree is whole whatever the user's own checkout leaves out, and git notices every change in it.
pub(super) const SETTINGS: [&str; 8] = [
    "core.sparseCheckout=false",
    "core.ignoreStat=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.untrackedCache=true",
    "status.showUntrackedFiles=all",
    "index.sparse=false",
    "checkout.workers=0",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    /// False until the first checkout is whole, and from when removal starts. Until then the folder holds no work.
    pub filled: bool,
    pub branch: Option<String>,
    /// Where we last left HEAD.
    pub head: CommitId,
    /// A merge is being written to the files, which are therefore nobody's work.
    pub updating: bool,
    pub stamp: Option<String>,
    /// `None` when submodules are not wanted.
    pub submodules: Option<Vec<Populated>>,
    /// Proves the folder ours when its `.git` is gone.
    pub folder: Option<FolderId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FolderId {
    inode: u64,
    created: Option<SystemTime>,
}

impl From<&Metadata> for FolderId {
    fn from(folder: &Metadata) -> Self {
        Self { inode: folder.ino(), created: folder.created().ok() }
    }
}

impl State {
    fn unfilled(head: CommitId) -> Self {
        Self {
            filled: false,
            branch: None,
            head,
            updating: false,
            stamp: None,
            submodules: None,
            folder: None,
        }
    }
}

/// Where a `.git` file points. Anything else in its place is not opened: it could be a pipe, or enormous.
fn link_in(folder: &Path) -> Result<Option<PathBuf>> {
    let link = folder.join(".git");
    if !inspect(&link)?.is_some_and(|found| found.is_file() && found.len() < 8192) {
        return Ok(None);
    }
    Ok(fs::read(&link).ok().and_then(|text| text.strip_prefix(b"gitdir: ").map(path_line)))
}

fn line(prefix: &str, path: &Path) -> Vec<u8> {
    [prefix.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\n"].concat()
}

impl Slot {
    pub(super) fn read_state(&self) -> Result<Option<State>> {
        self.repository.require_present()?;
        if inspect(&self.admin)?.is_none() {
            return Ok(None);
        }
        if read(&self.admin.join(OWNER_FILE))?.as_deref()
            != Some(self.repository.0.options.installation.as_bytes())
        {
            return Err(Error::ForeignFolder { folder: self.admin.clone() });
        }
        let file = self.admin.join(STATE_FILE);
        serde_json::from_slice(&fs::read(&file).at(&file)?).map(Some).at(&file)
    }

    pub(super) fn write_state(&self, state: &State) -> Result<()> {
        write_state(&self.admin, state)
    }

    /// Identifies the folder if it is ours and holds anything, and refuses one that is not ours.
    pub(super) fn own_folder(&self, state: Option<&State>) -> Result<Option<FolderId>> {
        let foreign = |folder: &Path| Err(Error::ForeignFolder { folder: folder.into() });
        let found = inspect(&self.folder)?;
        let id = found.as_ref().map(FolderId::from);
        let recorded = state.and_then(|state| state.folder);
        // A copy of the home folder has the same names, and must not take over the original's worktree.
        if id != recorded
            && let Some(link) = read(&self.admin.join("gitdir"))?
            && let Some(original) = path_line(&link).parent()
            && inspect(original)?.is_some_and(|original| Some(FolderId::from(&original)) != id)
        {
            return foreign(&self.folder);
        }
        match found {
            None => Ok(None),
            Some(found) if !found.is_dir() => foreign(&self.folder),
            Some(_) if link_in(&self.folder)?.is_some_and(|link| link.ends_with(&self.name)) => Ok(id),
            Some(_) if children(&self.folder)?.is_empty() => Ok(None),
            Some(_) if id == recorded => Ok(id),
            Some(_) => foreign(&self.folder),
        }
    }

    /// The slot's worktree with its links repaired, or `None` if it has no whole one.
    pub(super) fn attach(&self) -> Result<Option<Worktree<'_>>> {
        let state = self.read_state()?;
        let Some(id) = self.own_folder(state.as_ref())? else { return Ok(None) };
        let state = match state {
            Some(state) if !state.filled => return Ok(None),
            Some(state) => state,
            // The git directory was lost, so whatever differs from the target counts as work.
            None => {
                self.make_admin(State { filled: true, ..State::unfilled(self.repository.target_tip()?) })?
            }
        };
        let mut worktree = self.link(state, id)?;
        if inspect(&self.admin.join("index"))?.is_none() {
            worktree.place.git("read-tree").arg(worktree.head()?.as_str()).run()?;
        }
        if worktree.state.updating {
            worktree.undo_update()?;
        }
        Ok(Some(worktree))
    }

    /// A worktree that is yet to be filled. The folder may hold what a crash or a removal left.
    pub(super) fn create(&self, head: &CommitId) -> Result<Worktree<'_>> {
        let state = State::unfilled(head.clone());
        if inspect(&self.admin)?.is_some() {
            self.write_state(&State {
                folder: self.read_state()?.and_then(|old| old.folder),
                ..state.clone()
            })?;
        } else {
            self.make_admin(state.clone())?;
        }
        for file in ["index", SHELTER_FILE, BEFORE_SETUP_FILE] {
            delete(&self.admin.join(file))?;
        }
        fs::create_dir_all(&self.folder).at(&self.folder)?;
        self.link(state, FolderId::from(&fs::symlink_metadata(&self.folder).at(&self.folder)?))
    }

    /// Points HEAD at a branch, or else at `commit`. No file changes.
    pub(super) fn set_head(&self, branch: Option<&str>, commit: &CommitId) -> Result<()> {
        let branch = branch.map(full_name).transpose()?;
        if self.uses_reftable() {
            let command = match &branch {
                Some(branch) => self.repository.git("symbolic-ref HEAD").arg(branch),
                None => self.repository.git("update-ref --no-deref HEAD").arg(commit.as_str()),
            };
            return command.env("GIT_DIR", &self.admin).run().map(drop);
        }
        let (file, head) =
            (self.admin.join("HEAD"), branch.map_or(format!("{commit}\n"), |name| format!("ref: {name}\n")));
        if read(&file)?.as_deref() == Some(head.as_bytes()) { Ok(()) } else { replace(&file, head) }
    }

    fn uses_reftable(&self) -> bool {
        self.repository.git_dir().join("reftable").is_dir()
    }

    fn make_admin(&self, state: State) -> Result<State> {
        let draft = self.repository.scratch()?;
        let head = if self.uses_reftable() { REFTABLE_HEAD } else { state.head.as_str() };
        let files = [
            ("HEAD", format!("{head}\n").into_bytes()),
            ("commondir", b"../..\n".into()),
            ("gitdir", line("", &self.folder.join(".git"))),
            // Keeps `git worktree prune` from deleting the proof of ownership.
            ("locked", b"in Maestro's pool; `maestro gc` removes it".into()),
            (OWNER_FILE, self.repository.0.options.installation.clone().into_bytes()),
        ];
        for (name, contents) in files {
            fs::write(draft.path().join(name), contents).at(draft.path())?;
        }
        write_state(draft.path(), &state)?;
        if self.uses_reftable() {
            fs::create_dir(draft.path().join("reftable")).at(draft.path())?;
        }
        fs::create_dir_all(self.repository.git_dir().join("worktrees")).at(&self.admin)?;
        publish(draft, &self.admin)?;
        self.set_head(None, &state.head)?;
        Ok(state)
    }

    fn link(&self, state: State, id: FolderId) -> Result<Worktree<'_>> {
        let place = self.repository.distrusting(&self.admin, &self.folder)?.config(SETTINGS);
        let mut worktree =
            Worktree { slot: self, repository: &self.repository, place, state, saved: Saved::default() };
        worktree.record(|state| state.folder = Some(id))?;
        worktree.link_folder(Path::new(""), &self.admin)?;
        let (file, back) = (self.admin.join("gitdir"), line("", &self.folder.join(".git")));
        if read(&file)?.as_ref() != Some(&back) {
            replace(&file, back)?;
        }
        Ok(worktree)
    }
}

fn write_state(admin: &Path, state: &State) -> Result<()> {
    replace(&admin.join(STATE_FILE), serde_json::to_vec(state).at(admin)?)
}

impl Worktree<'_> {
    pub(super) fn record(&mut self, change: impl FnOnce(&mut State)) -> Result<()> {
        let before = self.state.clone();
        change(&mut self.state);
        if self.state == before { Ok(()) } else { self.slot.write_state(&self.state) }
    }

    /// The commit the files started from. HEAD names none once its branch has landed and been deleted.
    pub(super) fn head(&self) -> Result<CommitId> {
        let head = self.repository.resolve(&format!("worktrees/{}/HEAD", self.slot.name))?;
        Ok(head.unwrap_or_else(|| self.state.head.clone()))
    }

    /// Makes the `.git` of the worktree, or of a submodule in it, point at `git_dir`.
    pub(super) fn link_folder(&mut self, folder: &Path, git_dir: &Path) -> Result<()> {
        let relative = folder.join(".git");
        let link = Beneath::reach(&self.slot.folder, &relative)?;
        if link_in(&self.slot.folder.join(folder))?.as_deref() == Some(git_dir) {
            return Ok(());
        }
        if inspect(&link.path)?.is_some_and(|found| found.is_dir()) {
            self.set_aside(&relative)?;
        }
        // A draft beside it could be left behind by a crash, and be committed.
        link.unlink()?;
        fs::File::create_new(&link.path)
            .and_then(|mut file| file.write_all(&line("gitdir: ", git_dir)))
            .at(&link.path)
    }
}
