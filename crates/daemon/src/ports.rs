//! A port for each worktree, so that tests which serve something can run side by side.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock;

/// Below the ranges from which systems number outgoing connections.
const FIRST: u16 = 20_000;
const COUNT: u16 = 12_000;

#[derive(Default)]
pub(crate) struct Ports(Mutex<HashMap<PathBuf, u16>>);

impl Ports {
    /// It follows from the path where it can, so that a restart does not hand a running job's port to another.
    pub fn of(&self, worktree: &Path) -> u16 {
        let mut given = lock(&self.0);
        let mut hasher = DefaultHasher::new();
        worktree.hash(&mut hasher);
        let start = (hasher.finish() % u64::from(COUNT)) as u16;
        let is_free = |port: &u16| {
            given.iter().all(|(other, taken)| taken != port || other == worktree)
                && TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()
        };
        let port =
            (0..COUNT).map(|step| FIRST + (start + step) % COUNT).find(is_free).unwrap_or(FIRST + start);
        given.insert(worktree.to_owned(), port);
        port
    }
}
