//! The client's methods for forge.

use std::thread;

use maestro_rules::forge::Document;
use maestro_rules::{Outlook, ProjectId};
use ureq::http::Method;

use crate::client::{RESTART_PAUSE, Reply, retrying};
use crate::*;

impl Client {
    pub fn start_forge(&self, params: &StartForgeParams) -> Reply<OpenedForge> {
        self.call(Method::POST, "/forges", params)
    }

    pub fn open_forge(&self, params: &OpenForgeParams) -> Reply<OpenedForge> {
        retrying(|| self.call(Method::POST, "/forges/open", params))
    }

    pub fn forge(&self, id: ProjectId) -> Reply<ForgeView> {
        self.get(&format!("/projects/{id}/forge"))
    }

    pub fn continue_forge(&self, id: ProjectId, params: &ContinueParams) -> Reply<ForgeView> {
        self.call(Method::POST, &format!("/projects/{id}/forge/continue"), params)
    }

    pub fn abandon_forge(&self, id: ProjectId) -> Reply<ForgeView> {
        self.post(&format!("/projects/{id}/forge/abandon"))
    }

    /// Returns once it no longer moves. It outlasts a restart of the daemon.
    pub fn wait_for_forge(&self, id: ProjectId) -> Reply<ForgeView> {
        loop {
            match self.call(Method::POST, &format!("/projects/{id}/forge/wait"), &ForgeWaitParams::default())
            {
                Err(ClientError::Lost(_)) => thread::sleep(RESTART_PAUSE),
                Ok(ForgeView { outlook: Outlook::Moving, .. }) => {}
                reply => return reply,
            }
        }
    }

    pub fn forge_document(&self, id: ProjectId, document: Document) -> Reply<DocumentText> {
        self.get(&format!("/projects/{id}/forge/documents/{document}"))
    }

    pub fn analyze_forge(&self, id: ProjectId, params: &AnalyzeParams) -> Reply<Analysis> {
        self.call(Method::POST, &format!("/projects/{id}/forge/analysis"), params)
    }
}
