//! Claude Code renews its login by making files beside it, so runs share a copy in a folder that holds nothing else.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Mode, OFlags, openat, renameat, unlinkat};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FILE: &str = ".credentials.json";
/// The only part of the file that a run may change for the user.
const TOKENS: &str = "claudeAiOauth";
const LARGEST: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LentLogin {
    /// The user's file.
    pub own: PathBuf,
    /// Writable by runs. The copy is one folder down, since that folder's lock is made beside it.
    pub shelf: PathBuf,
}

impl LentLogin {
    pub(crate) fn folder(&self) -> PathBuf {
        self.shelf.join("login")
    }

    /// Gives the user the tokens that a run renewed, or else gives runs the user's.
    pub fn reconcile(&self) -> io::Result<()> {
        let (mut own, own_time) = read(File::open(&self.own)?)?;
        // A run may have put a link or a pipe in place of the folder or the copy.
        let unfollowed = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        if fs::symlink_metadata(self.folder()).is_ok_and(|found| !found.is_dir()) {
            fs::remove_file(self.folder())?;
        }
        fs::create_dir_all(self.folder())?;
        let folder = openat(CWD, self.folder(), unfollowed | OFlags::DIRECTORY, Mode::empty())?;
        let copy =
            openat(&folder, FILE, unfollowed, Mode::empty()).ok().and_then(|file| read(file.into()).ok());
        let expiry = |login: &Value| login[TOKENS]["expiresAt"].as_f64();
        let destination = match copy.filter(|(_, time)| (own_time..=SystemTime::now()).contains(time)) {
            Some((copy, _)) if copy[TOKENS] == own[TOKENS] => return Ok(()),
            Some((copy, _)) if expiry(&own).is_some() && expiry(&copy) > expiry(&own) => {
                own[TOKENS] = copy[TOKENS].clone();
                let file = self.own.canonicalize()?;
                (File::open(file.with_file_name(""))?.into(), file.file_name().unwrap_or_default().to_owned())
            }
            _ => (folder, FILE.into()),
        };
        let ((folder, name), draft) = (destination, format!("{FILE}.{}", std::process::id()));
        let _ = unlinkat(&folder, &draft, AtFlags::empty());
        let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(openat(&folder, &draft, new, Mode::RUSR | Mode::WUSR)?);
        file.write_all(own.to_string().as_bytes())?;
        file.sync_all()?;
        Ok(renameat(&folder, &draft, &folder, name)?)
    }
}

fn read(file: File) -> io::Result<(Value, SystemTime)> {
    let time = file.metadata()?.modified()?;
    Ok((serde_json::from_str(&io::read_to_string(file.take(LARGEST))?)?, time))
}
