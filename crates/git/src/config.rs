//! The user's git settings, read once for a burst of work.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::bytes::records;
use crate::repository::lock;
use crate::{Repository, Result};

/// How long a change to a global file can go unseen. One to the repository's own is seen at once.
const FRESH_FOR: Duration = Duration::from_secs(2);

pub(crate) struct Config {
    pub values: BTreeMap<String, String>,
    read_at: Instant,
    file: Option<(SystemTime, u64)>,
}

/// Parses `git config -z --list`. The last value wins, and a bare key is true.
pub(crate) fn parse(listing: &[u8]) -> BTreeMap<String, String> {
    let entry = |record| {
        let record = String::from_utf8_lossy(record);
        let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
        (key.to_owned(), value.to_owned())
    };
    records(listing).map(entry).collect()
}

impl Config {
    pub fn is_on(&self, key: &str) -> bool {
        let is_off =
            |value: &String| ["", "0", "false", "no", "off"].contains(&value.to_lowercase().as_str());
        !self.values.get(key).is_none_or(is_off)
    }

    /// The names of the filter drivers, once for each of their settings.
    pub fn filters(&self) -> impl Iterator<Item = &str> {
        self.values.keys().filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0))
    }
}

impl Repository {
    pub fn remote_urls(&self) -> Result<Vec<String>> {
        let is_url = |key: &str| key.starts_with("remote.") && key.ends_with(".url");
        Ok(self.config()?.values.iter().filter(|(key, _)| is_url(key)).map(|(_, url)| url.clone()).collect())
    }

    pub(crate) fn config(&self) -> Result<Arc<Config>> {
        let file = fs::metadata(self.git_dir().join("config"))
            .and_then(|file| Ok((file.modified()?, file.len())))
            .ok();
        let mut cached = lock(&self.0.config);
        if let Some(config) =
            cached.as_ref().filter(|config| config.file == file && config.read_at.elapsed() < FRESH_FOR)
        {
            return Ok(config.clone());
        }
        let values = parse(&self.unguarded().git("config -z --list").run()?);
        Ok(cached.insert(Arc::new(Config { values, read_at: Instant::now(), file })).clone())
    }
}
