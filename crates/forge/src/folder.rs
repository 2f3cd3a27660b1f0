//! Reading and writing forge's files in a checkout. An agent's work may have landed links there, so none is followed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use maestro_rules::{Message, message};
use maestro_text::saved_text;

pub const BRIEF: &str = "docs/forge-brief.md";
pub(crate) const STATE: &str = "docs/forge-state.json";
pub(crate) const CHECKPOINT: &str = "docs/.forge-checkpoint.json";
pub(crate) const EVENTS: &str = "docs/forge-events.json";

/// Ignore patterns for what is kept out of commits.
pub const UNCOMMITTED: [&str; 5] = [BRIEF, STATE, CHECKPOINT, EVENTS, "docs/*.set-aside-*"];

pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    fn failure(&self, file: &str) -> impl Fn(io::Error) -> Message + use<> {
        let path = self.0.join(file);
        move |cause| message!("forge_file.io", file = path.display(), cause = cause)
    }

    fn metadata(&self, file: &str) -> Result<Option<fs::Metadata>, Message> {
        let path = self.0.join(file);
        if let Some(link) = path.ancestors().take_while(|step| *step != self.0).find(|step| step.is_symlink())
        {
            return Err(message!("forge_file.link", file = link.display()));
        }
        match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Ok(metadata) if !metadata.is_file() => Err(self.failure(file)(ErrorKind::InvalidInput.into())),
            found => found.map(Some).map_err(self.failure(file)),
        }
    }

    pub(crate) fn modified(&self, file: &str) -> Option<SystemTime> {
        self.metadata(file).ok()??.modified().ok()
    }

    pub(crate) fn bytes(&self, file: &str) -> Result<Option<Vec<u8>>, Message> {
        match self.metadata(file)? {
            None => Ok(None),
            Some(metadata) if metadata.len() > MAX_FILE_BYTES => {
                Err(message!("forge_file.too_large", file = file, most = MAX_FILE_BYTES >> 20))
            }
            Some(_) => fs::read(self.0.join(file)).map(Some).map_err(self.failure(file)),
        }
    }

    pub fn text(&self, file: &str) -> Result<Option<String>, Message> {
        self.bytes(file)?.map(|bytes| plain_text(file, &bytes)).transpose()
    }

    /// All at once, so that no reader sees half of it.
    pub fn write(&self, file: &str, text: &str) -> Result<(), Message> {
        maestro_git::replace_beneath(&self.0, Path::new(file), text).map_err(|error| error.message())
    }

    pub fn remove(&self, file: &str) -> Result<(), Message> {
        self.metadata(file)?
            .map_or(Ok(()), |_| fs::remove_file(self.0.join(file)).map_err(self.failure(file)))
    }

    /// Moves a file to a name that nothing has, and returns that.
    pub(crate) fn set_aside(&self, file: &str) -> Result<String, Message> {
        let mut names = (1..).map(|number: u32| format!("{file}.set-aside-{number}"));
        let name = names.find(|name| self.0.join(name).symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(self.0.join(file), self.0.join(&name)).map_err(self.failure(file))?;
        Ok(name)
    }
}

/// A file as a person saved it, read like a clean one.
pub fn plain_text(file: &str, bytes: &[u8]) -> Result<String, Message> {
    Ok(saved_text(file, bytes)?.replace("\r\n", "\n"))
}

/// A fault names the file, and the field where there is one.
pub(crate) fn parse_json<T: serde::de::DeserializeOwned>(file: &str, text: &str) -> Result<T, Message> {
    let value: serde_json::Value = serde_json::from_str(text)
        .map_err(|cause| message!("forge_file.not_json", file = file, cause = cause))?;
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().to_string().as_str() {
        "." => message!("forge_file.wrong_shape", file = file, cause = error.inner()),
        field => message!("forge_file.illegal", file = file, field = field, cause = error.inner()),
    })
}

pub(crate) fn pretty_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("plain data serialises") + "\n"
}
