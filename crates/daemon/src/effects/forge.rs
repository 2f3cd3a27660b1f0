//! Forge's own effects, and its part in runs and commits.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use maestro_agents::Ending;
use maestro_api::Home;
use maestro_forge::{BRIEF, Folder, Sources, built_in_sentinel, reported_level};
use maestro_gates::{ModuleFile, ModuleWork};
use maestro_git::{Diff, Repository};
use maestro_prompts::forge::{Briefing, Inputs, RUN_STATUS_HEADING};
use maestro_rules::forge::{Forge, ForgeOutcome, ForgeWork, Screening, Source, decisions_file};
use maestro_rules::{
    Answer, CommitId, EffectId, GateResult, Kind, Message, Outcome, RunOrder, Step, Task, message,
};
use maestro_text::saved_text;
use maestro_worker::{JobResult, Work};

use super::job::Place;
use super::{Doing, environment, text};
use crate::{Error, Result};

const MOST_FILE_BYTES: u64 = 1 << 20;
const PROJECT_SENTINEL: &str = "tools/sentinel/sentinel.py";
const SENTINEL_TIMEOUT: Duration = Duration::from_secs(20);

/// Kept beside a forge run's log, so that a person can run the step by hand.
pub(crate) fn prompt_file(home: &Home, run: EffectId) -> PathBuf {
    home.job(run).with_extension("prompt.md")
}

/// `None` for a file that is missing, and empty for one that is too large or is not text.
fn committed_text(repository: &Repository, commit: &CommitId, path: &str) -> Result<Option<String>> {
    match repository.read_file(commit, Path::new(path), MOST_FILE_BYTES) {
        Err(maestro_git::Error::FileTooLarge { .. }) => Ok(Some(String::new())),
        bytes => Ok(bytes?.map(|bytes| saved_text(path, &bytes).unwrap_or_default().into_owned())),
    }
}

impl Doing<'_> {
    pub(super) fn forge_work(&self, work: &ForgeWork) -> Result<Outcome> {
        let forge = self.daemon.forge(self.effect.project)?;
        Ok(Outcome::Forge(match work {
            ForgeWork::Files { commit, .. } => ForgeOutcome::Filed(maestro_forge::file(
                &self.repository()?,
                &forge,
                self.daemon.language(&self.settings),
                *commit,
            )?),
            ForgeWork::Research { queries } => self.research(&forge, queries),
        }))
    }

    fn research(&self, forge: &Forge, queries: &[String]) -> ForgeOutcome {
        let env = environment(self.daemon, &self.settings);
        let variable = |name: &str| env.get(name).filter(|value| !value.is_empty()).cloned();
        let sources = Sources {
            github_url: self.settings.github_api_url.clone(),
            github_token: variable("GITHUB_TOKEN").or(variable("GH_TOKEN")),
            product_hunt_url: self.settings.product_hunt_api_url.clone(),
            product_hunt_token: variable("PRODUCT_HUNT_TOKEN"),
        };
        let folder = self.daemon.forge_folder(forge.project);
        let named =
            [forge.wish.sentinel.clone(), variable("SENTINEL_PATH"), Some(PROJECT_SENTINEL.to_owned())];
        let script =
            named.into_iter().flatten().map(|path| folder.root().join(path)).find(|path| path.is_file());
        let runs = AtomicU32::new(0);
        let sentinel = |text: &str, source| match &script {
            Some(script) => {
                let number = runs.fetch_add(1, Ordering::Relaxed);
                self.ask_sentinel(script, text, source, number).unwrap_or(Screening::Unscreened)
            }
            None => built_in_sentinel(text, source),
        };
        ForgeOutcome::Researched(maestro_forge::research(&sources, queries, &sentinel))
    }

    /// Runs the script as a gate runs: sandboxed, without credentials, and for a limited time.
    fn ask_sentinel(&self, script: &Path, content: &str, source: Source, number: u32) -> Result<Screening> {
        let scratch = tempfile::tempdir().map_err(Error::at(&std::env::temp_dir()))?;
        let file = scratch.path().join("external.txt");
        std::fs::write(&file, content).map_err(Error::at(&file))?;
        let interpreter =
            if script.extension().is_some_and(|extension| extension == "py") { "python3 " } else { "" };
        let command =
            format!(r#"{interpreter}"$MAESTRO_SENTINEL" safe-read "$MAESTRO_EXTERNAL" --source {source}"#);
        let variables =
            [("MAESTRO_SENTINEL".to_owned(), text(script)), ("MAESTRO_EXTERNAL".to_owned(), text(&file))];
        let place = Place { worktree: scratch.path().into(), writes: true, agent: None };
        let job = self.job(place, variables.into(), SENTINEL_TIMEOUT, Work::Command(command))?;
        // What an earlier daemon left here judged another text.
        let folder = self.job_folder().with_extension(format!("sentinel-{number}"));
        let _ = std::fs::remove_dir_all(&folder);
        self.daemon.runner.start(&folder, &job).map_err(Error::at(&folder))?;
        Ok(match self.daemon.runner.follow(&folder, &mut |_| {}).result {
            JobResult::Command { ending, tail } => reported_level(&tail, ending == Ending::Exited(0)),
            _ => Screening::Unscreened,
        })
    }

    /// Writes the brief where the agent and the person can read it, and checks that it arrived.
    pub(super) fn briefing(&self, order: &RunOrder, task: &Task) -> Result<Option<Briefing>> {
        if task.forge_step() != Some(order.step) {
            return Ok(None);
        }
        let (forge, repository) = (self.daemon.forge(task.project)?, self.repository()?);
        let tip = repository.target_tip()?;
        let inputs = Inputs {
            documents: maestro_forge::documents(&forge, self.daemon.language(&self.settings)),
            user_profile: if order.step == Step::Design { self.user_profile()? } else { None },
            decisions: if order.step == Step::Implement {
                decisions(&repository, &forge, task, &tip)?
            } else {
                Vec::new()
            },
        };
        let on_target = |path: &str| committed_text(&repository, &tip, path).map_err(|error| error.message);
        let briefing = Briefing::new(&forge, order.step, task.forge_module(), &inputs, on_target)
            .map_err(Error::failed)?;

        repository.exclude(&maestro_forge::UNCOMMITTED)?;
        let worktree = Folder::at(self.worktree(order.slot));
        for folder in [&worktree, &self.daemon.forge_folder(task.project)] {
            folder.write(BRIEF, &briefing.brief).map_err(Error::failed)?;
        }
        let status = |brief: &str| brief.rsplit_once(RUN_STATUS_HEADING).map(|(_, status)| status.to_owned());
        if worktree.text(BRIEF).map_err(Error::failed)?.as_deref().and_then(status) != status(&briefing.brief)
        {
            return Err(Error::failed(message!("forge.brief_differs", file = BRIEF)));
        }
        Ok(Some(briefing))
    }

    /// The worktree goes back to the pool, where the brief would mislead the next task's agent. It is ignored, so one
    /// that cannot be removed does no other harm.
    pub(super) fn withdraw_brief(&self, order: &RunOrder, task: &Task) {
        if task.forge_step().is_some() {
            let _ = Folder::at(self.worktree(order.slot)).remove(BRIEF);
        }
    }

    fn user_profile(&self) -> Result<Option<String>> {
        let Some(file) =
            self.daemon.env.get("HOME").map(|home| Path::new(home).join(".forge/user-profile.json"))
        else {
            return Ok(None);
        };
        match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(
                saved_text(&text(&file), &bytes.map_err(Error::at(&file))?).map_err(Error::failed)?.into(),
            )),
        }
    }

    pub(super) fn keep_forge_prompt(&self, task: &Task, prompt: &str) -> Result<()> {
        if task.forge_step().is_none() {
            return Ok(());
        }
        let jobs = self.daemon.home.jobs();
        std::fs::create_dir_all(&jobs).map_err(Error::at(&jobs))?;
        crate::write_private(&prompt_file(&self.daemon.home, self.effect.id), prompt.as_bytes())
    }

    /// Checks one of forge's answers against what was settled before it.
    pub(super) fn vet(&self, step: Step, answer: Answer) -> std::result::Result<Answer, Message> {
        match (&answer, self.daemon.forge(self.effect.project)) {
            (Answer::Forge(given), Ok(forge)) => forge.vet(step, given).map(|()| answer),
            _ => Ok(answer),
        }
    }

    /// The gates that only a module has.
    pub(super) fn module_gates(&self, task: &Task, diff: &Diff, head: &CommitId) -> Result<Vec<GateResult>> {
        let Kind::Module { name } = &task.kind else { return Ok(Vec::new()) };
        let (forge, repository) = (self.daemon.forge(task.project)?, self.repository()?);
        let Some(module) = forge.module(name) else { return Ok(Vec::new()) };
        let (changes, covers) = (diff.summary()?.files, task.scope.matcher());
        let is_generated = |path: &str| changes.iter().any(|file| file.generated && file.path == path);
        let read = |path: String| {
            let text = if is_generated(&path) { None } else { committed_text(&repository, head, &path)? };
            Ok(ModuleFile { path, text: text.unwrap_or_default() })
        };
        let paths =
            repository.all_files(head)?.into_iter().map(|path| text(&path)).filter(|path| covers(path));
        let files: Vec<ModuleFile> = paths.map(read).collect::<Result<_>>()?;
        let changed: Vec<String> = changes.iter().map(|file| file.path.clone()).collect();
        Ok(maestro_gates::review_module(&ModuleWork { module, files: &files, changed: &changed }).into())
    }
}

/// Those of the modules before this one, as they stood when it was first built.
fn decisions(
    repository: &Repository,
    forge: &Forge,
    task: &Task,
    tip: &CommitId,
) -> Result<Vec<(String, String)>> {
    let own = task.forge_module().and_then(|name| forge.module(name));
    let commit = own.and_then(|module| module.first_base.as_ref()).unwrap_or(tip);
    let mut records = Vec::new();
    for module in forge.modules.iter().take_while(|module| Some(&*module.name) != task.forge_module()) {
        let record = committed_text(repository, commit, &decisions_file(&module.name))?;
        records.extend(record.map(|record| (module.name.clone(), record)));
    }
    Ok(records)
}
