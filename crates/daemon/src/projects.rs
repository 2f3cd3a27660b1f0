//! Registering a repository, finding it again, and changing its settings.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use maestro_api::{InitParams, InitResponse, Level, ProjectView, SetParams, SettingValue, SettingsText};
use maestro_config::{detect, export_settings, get_setting, overlay_settings, set_setting};
use maestro_rules::{ProjectId, Refusal, Role, Settings, message};
use maestro_text::Language;

use crate::effects::text;
use crate::{Daemon, Error, Result, lock, random_hex};

const TAG_BYTES: usize = 2;

/// Two changes at once must not each start from the settings as they were before the other.
static CONFIGURING: Mutex<()> = Mutex::new(());

impl Daemon {
    /// The project that a folder belongs to.
    pub fn look_up(&self, folder: &Path) -> Result<ProjectView> {
        let checkout = folder.ancestors().find(|folder| folder.join(".git").exists());
        let id = match checkout.and_then(|checkout| self.registered_at(checkout)) {
            Some(id) => id,
            None => {
                let root = self.any_git()?.discover(folder)?;
                let unregistered =
                    || Refusal::not_found(message!("project.unregistered", root = root.display()));
                self.recognise(&root)?.ok_or_else(unregistered)?
            }
        };
        self.project_view(id)
    }

    fn at_root(&self, root: &Path) -> Option<(ProjectId, String)> {
        let state = self.state();
        let project = state.projects().iter().find(|project| Path::new(&project.root) == root)?;
        Some((project.id, project.tag.clone()))
    }

    /// Not a project whose repository was deleted, and another made in its place.
    fn registered_at(&self, root: &Path) -> Option<ProjectId> {
        let (id, tag) = self.at_root(root)?;
        self.repository(id)
            .and_then(|repository| Ok(repository.label()?))
            .map_or(true, |label| label == Some(tag))
            .then_some(id)
    }

    /// Also follows a registered repository that has been moved here.
    fn recognise(&self, root: &Path) -> Result<Option<ProjectId>> {
        if let Some(id) = self.registered_at(root) {
            return Ok(Some(id));
        }
        let is_missing = |project: &&maestro_rules::Project| !Path::new(&project.root).exists();
        let missing: Vec<_> = self.state().projects().iter().filter(is_missing).cloned().collect();
        for project in missing {
            if self.open_repository(root, &project.settings)?.label()? == Some(project.tag) {
                let root = text(root);
                self.tell(move |turn| turn.relocate(project.id, root))?;
                self.live.nudge();
                return Ok(Some(project.id));
            }
        }
        Ok(None)
    }

    pub fn init(&self, params: InitParams) -> Result<InitResponse> {
        let _one_at_a_time = lock(&CONFIGURING);
        let mut settings = Settings::default();
        let search_path = params.search_path.clone().or_else(|| self.env.get("PATH").cloned());
        settings.env.extend(search_path.map(|path| ("PATH".to_owned(), path)));
        let (folder, git) = (Path::new(&params.path), self.git(&settings)?);
        let root = git.discover(folder)?;
        if root.to_str().is_none() {
            return Err(Error::invalid(message!("project.path_not_text", root = root.display())));
        }
        let known = self.recognise(&root)?;
        if let Some(id) = known {
            settings = self.settings(id)?;
        } else {
            let detected = detect(&root, &[]);
            (settings.verify, settings.setup) = (detected.verify, detected.setup);
            settings.locale = params.locale.filter(|locale| Language::of_locale(locale) != Language::English);
            settings.target = git.current_branch(folder)?.unwrap_or_default();
        }
        if let Some(config) = &params.config {
            settings = overlay_settings(&settings, config).map_err(Error::invalid)?;
        }
        settings.target = params.target.unwrap_or(settings.target);
        if settings.agent.is_empty() {
            let search_path = settings.env.get("PATH").map_or("", String::as_str);
            let found = settings
                .agents
                .get(&Role::Executor)
                .cloned()
                .or(self.config()?.first_agent_found(search_path));
            let config = self.home.config_file();
            settings.agent = found
                .ok_or_else(|| Error::invalid(message!("project.no_agent", config = config.display())))?;
        }

        let id = match known {
            Some(id) => self.configure(id, settings).map(|_| id)?,
            None => self.register(&root, settings)?,
        };
        let name = |hook: PathBuf| (text(Path::new(hook.file_name().unwrap_or_default())), hook);
        let hooks: Vec<_> = self.repository(id)?.hooks()?.into_iter().map(name).collect();
        let project = self.project_view(id)?;
        let mut proposed_checks = detect(&root, &hooks).proposed_checks;
        proposed_checks.retain(|_, command| project.settings.commands().all(|(_, ours)| ours != command));
        let mut notes = self.diagnose_project(id)?;
        notes.retain(|note| note.level != Level::Ok || note.message.key.starts_with("billing."));
        Ok(InitResponse { project, is_new: known.is_none(), proposed_checks, notes })
    }

    fn register(&self, root: &Path, settings: Settings) -> Result<ProjectId> {
        self.check_settings(&settings)?;
        let repository = self.open_repository(root, &settings)?;
        repository.ensure_target()?;
        let replaced = self.at_root(root).map(|(id, _)| id).filter(|_| self.registered_at(root).is_none());
        let (root, tag) = (text(root), random_hex(TAG_BYTES)?);
        // The label comes first, and on the loop, so that no two requests can disagree about it.
        self.ask(move |turn| {
            if let Some(id) = replaced.filter(|&id| turn.state().project(id).root == root) {
                turn.pause_project(id)?;
                turn.relocate(id, format!("{root} (replaced, project {id})"));
            }
            if turn.state().projects().iter().all(|project| project.root != root) {
                repository.set_label(&tag).map_err(|error| Refusal::conflict(error.message()))?;
            }
            turn.register(root, tag, settings)
        })
    }

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        if settings.target.is_empty() {
            return Err(Error::invalid(message!("project.no_target")));
        }
        let config = self.config()?;
        Role::ALL
            .into_iter()
            .try_for_each(|role| config.agent(settings.agent_for(role)).map(drop))
            .map_err(Error::invalid)
    }

    fn configure(&self, id: ProjectId, settings: Settings) -> Result<ProjectView> {
        self.check_settings(&settings)?;
        let (before, root) = (self.settings(id)?, PathBuf::from(&self.state().project(id).root));
        if before.target != settings.target {
            // No branch is made for a change that is refused, and no change for a branch that cannot be made.
            self.state().check_settings(id, &settings)?;
            self.open_repository(&root, &settings)?.ensure_target()?;
        }
        if before != settings {
            self.ask(move |turn| turn.configure(id, settings))?;
        }
        self.project_view(id)
    }

    fn settings(&self, id: ProjectId) -> Result<Settings> {
        Ok(Settings::clone(&self.state().find_project(id)?.settings))
    }

    pub fn settings_text(&self, id: ProjectId) -> Result<SettingsText> {
        Ok(SettingsText { toml: export_settings(&self.settings(id)?) })
    }

    /// What has no default, the target and the agent, stays as it is if the text leaves it out.
    pub fn replace_settings(&self, id: ProjectId, text: &SettingsText) -> Result<ProjectView> {
        let _one_at_a_time = lock(&CONFIGURING);
        // What a failed export leaves. Taken at its word, it would drop every gate.
        if text.toml.trim().is_empty() {
            return Err(Error::invalid(message!("bad_setting.empty")));
        }
        let Settings { target, agent, .. } = self.settings(id)?;
        let settings = overlay_settings(&Settings { target, agent, ..Settings::default() }, &text.toml);
        self.configure(id, settings.map_err(Error::invalid)?)
    }

    pub fn setting(&self, id: ProjectId, key: &str) -> Result<SettingValue> {
        Ok(SettingValue { value: get_setting(&self.settings(id)?, key).map_err(Error::invalid)? })
    }

    pub fn set(&self, id: ProjectId, params: &SetParams) -> Result<ProjectView> {
        let _one_at_a_time = lock(&CONFIGURING);
        let settings = set_setting(&self.settings(id)?, &params.key, params.value.as_deref());
        self.configure(id, settings.map_err(Error::invalid)?)
    }

    pub fn pause_project(&self, id: ProjectId) -> Result<ProjectView> {
        self.ask(move |turn| turn.pause_project(id))?;
        self.project_view(id)
    }

    pub fn resume_project(&self, id: ProjectId) -> Result<ProjectView> {
        self.live.nudge();
        self.ask(move |turn| turn.resume_project(id))?;
        self.project_view(id)
    }
}
