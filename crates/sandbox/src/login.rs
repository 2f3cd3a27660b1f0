//! Claude Code and Codex renew a login by making files beside it, so runs share a copy in a folder with no settings.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Mode, OFlags, openat, renameat, unlinkat};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// For each kind of login: where it says how fresh it is, and the only parts that a run may change for the user.
const RENEWED: &[(&str, &[&str])] =
    &[("/claudeAiOauth/expiresAt", &["claudeAiOauth"]), ("/last_refresh", &["last_refresh", "tokens"])];
const LARGEST: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LentLogin {
    /// The user's file, which may not exist.
    pub own: PathBuf,
    /// Holds the copy. Runs can write it and the folder above.
    pub folder: PathBuf,
}

impl LentLogin {
    /// Gives the user the tokens that a run renewed, or else gives runs the user's login.
    pub fn reconcile(&self) -> io::Result<()> {
        // A run may have put a link or a pipe in place of the folder or the copy.
        let unfollowed = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        if fs::symlink_metadata(&self.folder).is_ok_and(|found| !found.is_dir()) {
            fs::remove_file(&self.folder)?;
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let folder = openat(CWD, &self.folder, unfollowed | OFlags::DIRECTORY, Mode::empty())?;
        let name = self.own.file_name().unwrap_or_default();
        if !self.own.try_exists()? {
            return Ok(unlinkat(&folder, name, AtFlags::empty())?);
        }
        let (mut own, own_time) = read(File::open(&self.own)?)?;
        let copy =
            openat(&folder, name, unfollowed, Mode::empty()).ok().and_then(|file| read(file.into()).ok());
        if let Some((copy, time)) = copy {
            if copy == own {
                return Ok(());
            }
            let is_fresher = |at: &str| {
                own.pointer(at)
                    .zip(copy.pointer(at))
                    .is_some_and(|(own, copy)| (copy.as_f64(), copy.as_str()) > (own.as_f64(), own.as_str()))
            };
            if let Some((_, parts)) = RENEWED.iter().find(|(at, _)| is_fresher(at))
                && (own_time..=SystemTime::now()).contains(&time)
            {
                parts.iter().for_each(|&part| own[part] = copy[part].clone());
                let file = self.own.canonicalize()?;
                return replace(
                    File::open(file.with_file_name(""))?,
                    file.file_name().unwrap_or_default(),
                    &own,
                );
            }
        }
        replace(folder, name, &own)
    }
}

fn replace(folder: impl AsFd, name: &OsStr, login: &Value) -> io::Result<()> {
    let draft = format!(".login-{}", std::process::id());
    let _ = unlinkat(&folder, &draft, AtFlags::empty());
    let new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = File::from(openat(&folder, &draft, new, Mode::RUSR | Mode::WUSR)?);
    file.write_all(login.to_string().as_bytes())?;
    file.sync_all()?;
    Ok(renameat(&folder, &draft, &folder, name)?)
}

fn read(file: File) -> io::Result<(Value, SystemTime)> {
    let time = file.metadata()?.modified()?;
    Ok((serde_json::from_str(&io::read_to_string(file.take(LARGEST))?)?, time))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn only_fresher_tokens_come_back_and_no_link_is_followed() -> io::Result<()> {
        let home = tempfile::tempdir()?;
        let [own, folder, other] = ["auth.json", "login", "other"].map(|name| home.path().join(name));
        let (copy, login) =
            (folder.join("auth.json"), LentLogin { own: own.clone(), folder: folder.clone() });
        let text = |day: u8| format!(r#"{{"tokens":"{day}","last_refresh":"2030-01-0{day}"}}"#);
        let both_are = |day| -> io::Result<()> {
            login.reconcile()?;
            assert_eq!([fs::read_to_string(&own)?, fs::read_to_string(&copy)?], [text(day), text(day)]);
            Ok(())
        };
        fs::write(&own, text(2)).and_then(|()| both_are(2))?;
        for (written, kept) in [(text(1), 2), ("[]".to_owned(), 2), (text(3), 3)] {
            fs::write(&copy, written).and_then(|()| both_are(kept))?;
        }

        fs::create_dir(&other).and_then(|()| fs::write(other.join("auth.json"), text(9)))?;
        fs::remove_file(&copy).and_then(|()| symlink(other.join("auth.json"), &copy))?;
        both_are(3)?;
        fs::remove_dir_all(&folder).and_then(|()| symlink(&other, &folder))?;
        both_are(3)?;
        assert_eq!(fs::read_to_string(other.join("auth.json"))?, text(9));

        fs::remove_file(&own).and_then(|()| login.reconcile())?;
        assert!(!copy.exists());
        Ok(())
    }
}
