//! What every command is given: where it was run, how to answer, and the way to the daemon.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use maestro_api::{Client, ClientError, Home, LookupQuery, ProjectView};
use maestro_rules::{ProjectId, TaskId, message};
use serde::Serialize;

use crate::exit::{Exit, Result};
use crate::{launch, output};

pub struct Context {
    pub json: bool,
    folder: PathBuf,
    client: OnceCell<Client>,
}

impl Context {
    pub fn new(json: bool, folder: Option<PathBuf>) -> Self {
        Self { json, folder: folder.unwrap_or_else(|| ".".into()), client: OnceCell::new() }
    }

    pub fn home(&self) -> Result<Home> {
        Ok(Home::from_environment().map_err(|_| message!("cli.no_home"))?)
    }

    /// Starts the daemon if need be.
    pub fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let home = self.home()?;
        launch::ensure(&home)?;
        Ok(self.client.get_or_init(|| Client::new(home, launch::revive)))
    }

    /// For watching. It does not undo a `daemon stop`.
    pub fn watching_client(&self) -> Result<Client> {
        self.client()?;
        Ok(Client::new(self.home()?, launch::rejoin))
    }

    /// The folder that selects the project.
    pub fn folder(&self) -> Result<String> {
        let path = fs::canonicalize(&self.folder)
            .map_err(|cause| message!("cli.no_folder", folder = self.folder.display(), cause = cause))?;
        let text = path.to_str().ok_or_else(|| message!("cli.folder_name", folder = path.display()))?;
        Ok(text.to_owned())
    }

    pub fn project(&self) -> Result<ProjectView> {
        let query = LookupQuery { path: self.folder()? };
        Ok(self.client()?.lookup(&query)?)
    }

    /// The task's project, or without a task the folder's.
    pub fn project_of(&self, task: Option<TaskId>) -> Result<ProjectId> {
        match task {
            Some(id) => Ok(self.client()?.task(id)?.summary.project),
            None => Ok(self.project()?.id),
        }
    }

    /// `None` outside a registered repository.
    pub fn project_if_any(&self) -> Result<Option<ProjectView>> {
        let query = LookupQuery { path: self.folder()? };
        match self.client()?.lookup(&query) {
            Err(ClientError::Refused(400..500, _)) => Ok(None),
            project => Ok(Some(project?)),
        }
    }

    /// Prints a command's result, as JSON or for a person.
    pub fn answer<T: Serialize>(&self, result: &T, render: impl FnOnce(&T) -> String) -> Result {
        if self.json { output::json(result) } else { output::line(&render(result)) }?;
        Ok(Exit::Done)
    }
}
