//! Requests that start, adopt and steer a forge.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use maestro_api::{
    Caller, ContinueParams, DocumentText, ForgeView, InitParams, OpenForgeParams, OpenedForge,
    StartForgeParams,
};
use maestro_forge::{
    Folder, adoption, damage, has_files, is_current, plain_text, read_edit, recorded_phase, revisions,
};
use maestro_rules::forge::{Document, Forge, Revisions};
use maestro_rules::{Message, ProjectId, Refusal, Settings, message};

use crate::effects::text;
use crate::{Daemon, Error, ErrorKind, Result};

/// Where a request was made.
struct Site {
    /// The repository's root, or the folder that would become one.
    root: PathBuf,
    is_repository: bool,
    project: Option<ProjectId>,
}

impl Daemon {
    pub(crate) fn forge(&self, id: ProjectId) -> Result<Arc<Forge>> {
        Ok(self.state().find_forge(id)?.clone())
    }

    pub(crate) fn forge_folder(&self, id: ProjectId) -> Folder {
        Folder::at(&self.state().project(id).root)
    }

    /// `stands_alone` says whether the folder is a place of its own even if a repository encloses it.
    fn site(&self, folder: &Path, stands_alone: bool) -> Result<Site> {
        let found = match self.git(&Settings::default())?.discover(folder) {
            Err(maestro_git::Error::NotARepository { .. }) => None,
            found => Some(found?).filter(|_| !stands_alone || folder.join(".git").exists()),
        };
        let Some(root) = found else {
            return Ok(Site { root: folder.into(), is_repository: false, project: None });
        };
        let project = match self.look_up(&root) {
            Err(Error { kind: ErrorKind::Refused(_), .. }) => None,
            project => Some(project?.id),
        };
        Ok(Site { root, is_repository: true, project })
    }

    /// Makes it a repository and a project if need be. Also returns what is worth knowing before work starts.
    fn settle(&self, site: &Site, caller: Caller) -> Result<(ProjectId, Vec<Message>)> {
        if let Some(id) = site.project {
            return Ok((id, Vec::new()));
        }
        let mut notes = Vec::new();
        if !site.is_repository {
            if self.env.get("HOME").is_some_and(|home| site.root == Path::new(home)) {
                return Err(Error::invalid(message!(
                    "forge_refused.home_folder",
                    folder = site.root.display()
                )));
            }
            notes.extend((!is_empty(&site.root)).then(|| message!("forge.uncommitted_files")));
            self.git(&Settings::default())?.init(&site.root)?;
        }
        let Caller { search_path, locale, .. } = caller;
        let init =
            self.init(InitParams { path: text(&site.root), search_path, locale, ..InitParams::default() })?;
        // The design brings the `verify` that a new project lacks.
        notes.extend(
            init.notes.into_iter().map(|note| note.message).filter(|note| note.key != "doctor.no_verify"),
        );
        Ok((init.project.id, notes))
    }

    pub fn start_forge(&self, params: StartForgeParams) -> Result<OpenedForge> {
        params.wish.validate()?;
        let folder = Path::new(&params.caller.path);
        let site = self.site(folder, is_empty(folder))?;
        if site.project.is_none_or(|id| self.state().forge(id).is_none()) {
            recorded_phase(&Folder::at(&site.root)).unwrap_or_default().require_free()?;
        }
        let (id, notes) = self.settle(&site, params.caller)?;
        let last_event = self.reader().last_event()?;
        self.ask(move |turn| turn.start_forge(id, params.wish))?;
        Ok(OpenedForge { forge: self.forge_view(id)?, is_adopted: false, notes, last_event })
    }

    pub fn open_forge(&self, params: OpenForgeParams) -> Result<OpenedForge> {
        let folder = Path::new(&params.caller.path);
        let (site, last_event) =
            (self.site(folder, has_files(&Folder::at(folder)))?, self.reader().last_event()?);
        let folder = Folder::at(&site.root);
        if let Some(forge) = site.project.and_then(|id| self.forge(id).ok()) {
            let (id, notes) = (forge.project, damage(&folder));
            if !is_current(&folder, &forge, self.project_language(id)) {
                self.tell(move |turn| turn.refile_forge(id))?;
            }
            return Ok(OpenedForge { forge: self.forge_view(id)?, is_adopted: false, notes, last_event });
        }
        match (has_files(&folder), params.adopt) {
            (false, _) => return Err(Refusal::not_found(message!("forge_refused.none")).into()),
            (true, false) => return Err(Refusal::not_found(message!("forge_refused.unadopted")).into()),
            (true, true) => {}
        }
        let (id, notes) = self.settle(&site, params.caller)?;
        let adoption = adoption(&folder).map_err(Error::invalid)?;
        self.ask(move |turn| turn.adopt_forge(id, adoption))?;
        Ok(OpenedForge { forge: self.forge_view(id)?, is_adopted: true, notes, last_event })
    }

    pub fn continue_forge(&self, id: ProjectId, params: ContinueParams) -> Result<ForgeView> {
        let forge = self.forge(id)?;
        let seen = self.state().forge_pause(&forge).map(|pause| pause.revision);
        let edits = match seen {
            Some(_) => revisions(&self.forge_folder(id), &forge).map_err(Error::invalid)?,
            None => Revisions::default(),
        };
        self.reopen_repository(id);
        self.live.nudge();
        let ContinueParams { decision, feedback, revision } = params;
        self.ask(move |turn| {
            turn.continue_forge(id, decision, feedback.as_deref(), edits, revision.or(seen))
        })?;
        self.forge_view(id)
    }

    pub fn abandon_forge(&self, id: ProjectId) -> Result<()> {
        self.ask(move |turn| turn.abandon_forge(id))
    }

    pub fn forge_document(&self, id: ProjectId, document: Document) -> Result<DocumentText> {
        let missing = || Refusal::not_found(message!("forge_refused.no_document", file = document.path()));
        let own = maestro_forge::render(&*self.forge(id)?, document, self.project_language(id))
            .ok_or_else(missing)?;
        let on_disk = self.forge_folder(id).text(document.path()).map_err(Error::invalid)?;
        Ok(DocumentText { text: on_disk.unwrap_or(own) })
    }

    /// Saves it as an editor would, if forge could use it. Continuing takes it up.
    pub fn edit_forge_document(
        &self,
        id: ProjectId,
        document: Document,
        edit: DocumentText,
    ) -> Result<DocumentText> {
        let forge = self.forge(id)?;
        let mut read = Revisions::default();
        plain_text(document.path(), edit.text.as_bytes())
            .and_then(|text| read_edit(&mut read, Some(&forge), document, text))
            .map_err(Error::invalid)?;
        read.validate(forge.design.as_ref()).map_err(Error::invalid)?;
        if self.state().forge_pause(&forge).is_none() || !forge.takes_edits_to(document) {
            return Err(Refusal::conflict(message!("forge_refused.no_pause")).into());
        }
        self.forge_folder(id).write(document.path(), &edit.text).map_err(Error::failed)?;
        Ok(edit)
    }
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".DS_Store"))
    })
}
