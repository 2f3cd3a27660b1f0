//! Reads refs and objects through one long-lived `cat-file`, which costs no process per read.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use maestro_rules::{CommitId, TreeId};

use crate::bytes::fields;
use crate::command::Command;
use crate::process::Session;
use crate::repository::lock;
use crate::trees::Entry;
use crate::{Error, Repository, Result};

const COMMITS_REMEMBERED: usize = 1024;

pub(crate) struct Objects {
    command: Command,
    session: Mutex<Option<Session>>,
    /// A commit never changes, and the same few are asked for again and again.
    commits: Mutex<HashMap<CommitId, Commit>>,
    /// By tree id. See [`Repository::landmarks`].
    pub landmarks: Mutex<HashMap<String, Arc<[Entry]>>>,
}

pub(crate) struct Header {
    pub id: String,
    pub size: u64,
}

#[derive(Clone)]
pub(crate) struct Commit {
    pub tree: TreeId,
    pub parents: Vec<CommitId>,
}

impl Objects {
    pub fn new(repository: &Command) -> Self {
        let command = repository.git("cat-file --batch-command").config(["core.warnAmbiguousRefs=false"]);
        Self { command, session: Mutex::default(), commits: Mutex::default(), landmarks: Mutex::default() }
    }

    /// A reader that has died is replaced once.
    fn read<T>(&self, exchange: impl Fn(&mut Session) -> io::Result<T>) -> Result<T> {
        let mut kept = lock(&self.session);
        if let Some(Ok(answer)) = kept.as_mut().map(&exchange) {
            return Ok(answer);
        }
        *kept = None;
        let mut session = self.command.session()?;
        let answer = exchange(&mut session).map_err(|_| self.command.failure(&session.complaint()))?;
        *kept = Some(session.ignoring_stderr());
        Ok(answer)
    }
}

fn header(session: &mut Session, verb: &str, name: &str) -> io::Result<Option<Header>> {
    if name.contains(['\n', '\0']) {
        return Ok(None);
    }
    let answer = session.ask(&format!("{verb} {name}"))?;
    let ([id, _kind, size], _) = fields(answer.as_bytes());
    Ok(size.parse().ok().filter(|_| !answer.ends_with(" missing")).map(|size| Header { id: id.into(), size }))
}

impl Repository {
    pub fn tree_of(&self, commit: &CommitId) -> Result<TreeId> {
        self.read_commit(commit).map(|commit| commit.tree)
    }

    pub fn parents(&self, commit: &CommitId) -> Result<Vec<CommitId>> {
        self.read_commit(commit).map(|commit| commit.parents)
    }

    /// Looks up an object id or a full ref name.
    pub(crate) fn look_up(&self, name: &str) -> Result<Option<Header>> {
        let found = self.0.objects.read(|session| header(session, "info", name))?;
        if found.is_none() {
            self.require_present()?;
        }
        Ok(found)
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Option<CommitId>> {
        Ok(self.look_up(name)?.map(|header| CommitId::new(header.id)))
    }

    pub(crate) fn read_object(&self, id: &str) -> Result<Vec<u8>> {
        let contents = self.0.objects.read(|session| {
            let Some(header) = header(session, "contents", id)? else { return Ok(None) };
            let mut contents = vec![0; header.size as usize + 1];
            session.read_exact(&mut contents)?;
            contents.pop();
            Ok(Some(contents))
        })?;
        contents.ok_or_else(|| self.require_present().err().unwrap_or(Error::NoSuchObject { id: id.into() }))
    }

    pub(crate) fn read_commit(&self, id: &CommitId) -> Result<Commit> {
        if let Some(known) = lock(&self.0.objects.commits).get(id) {
            return Ok(known.clone());
        }
        let object = self.read_object(id.as_str())?;
        let text = String::from_utf8_lossy(&object);
        let mut lines = text.lines();
        let tree = lines.next().and_then(|line| line.strip_prefix("tree "));
        let tree = TreeId::new(tree.ok_or_else(|| Error::NoSuchObject { id: id.to_string() })?);
        let parents = lines.map_while(|line| line.strip_prefix("parent ")).map(CommitId::new).collect();
        let mut commits = lock(&self.0.objects.commits);
        if commits.len() >= COMMITS_REMEMBERED {
            commits.clear();
        }
        Ok(commits.entry(id.clone()).or_insert(Commit { tree, parents }).clone())
    }
}
