//! Whether work can go on here, and if not, what would mend that.

use std::collections::BTreeSet;

use maestro_agents::Agent;
use maestro_api::{Diagnosis, Level};
use maestro_rules::{Gate, Message, ProjectId, Role, Settings, Switch, message};

use crate::effects::environment;
use crate::room::require_room;
use crate::{Daemon, Result};

fn verdict(checked: Result<Message>) -> Diagnosis {
    checked.map_or_else(
        |error| Diagnosis::new(Level::Error, error.message),
        |fine| Diagnosis::new(Level::Ok, fine),
    )
}

impl Daemon {
    pub fn diagnose(&self, project: Option<ProjectId>) -> Result<Vec<Diagnosis>> {
        let plain = Settings::default();
        let git = self.any_git().and_then(|git| Ok(git.version()?));
        let mut all = vec![verdict(
            git.map(|(major, minor)| message!("doctor.git", version = format!("{major}.{minor}"))),
        )];
        let mut worktrees = 0;
        match project {
            Some(id) => {
                all.extend(self.diagnose_project(id)?);
                for (_, used) in self.worktree_use(id).unwrap_or_default() {
                    worktrees += used.bytes;
                    all.extend(used.problem.map(|problem| Diagnosis::new(Level::Warning, problem)));
                }
            }
            None => {
                let search_path = self.env.get("PATH").map_or("", String::as_str);
                let found = self.config().map(|config| config.first_agent_found(search_path));
                all.push(sandbox(&plain));
                match found {
                    Ok(Some(agent)) => all.extend(self.diagnose_agent(&agent, &plain)),
                    Ok(None) => {
                        let config = self.home.config_file();
                        all.push(Diagnosis::new(
                            Level::Error,
                            message!("project.no_agent", config = config.display()),
                        ));
                    }
                    Err(error) => all.push(verdict(Err(error))),
                }
            }
        }
        all.extend(self.diagnose_notifications());
        let logs = self.sweep_logs(true);
        let used =
            message!("doctor.disk", worktrees = worktrees >> 20, logs = (logs.kept + logs.removed) >> 20);
        all.push(verdict(require_room(self.home.path()).map(|()| used)));
        Ok(all)
    }

    pub(crate) fn diagnose_project(&self, id: ProjectId) -> Result<Vec<Diagnosis>> {
        let view = self.project_view(id)?;
        let settings = &view.settings;
        let repository = self.repository(id).and_then(|repository| {
            repository.check_ready()?;
            Ok(message!("doctor.target", target = &settings.target, tip = repository.target_tip()?.short()))
        });
        let mut all = vec![verdict(repository), sandbox(settings)];
        for agent in BTreeSet::from(Role::ALL.map(|role| settings.agent_for(role))) {
            all.extend(self.diagnose_agent(agent, settings));
        }
        all.push(match settings.command(&Gate::Verify) {
            Some(command) => Diagnosis::new(Level::Ok, message!("doctor.verify", command = command)),
            None => Diagnosis::new(Level::Warning, message!("doctor.no_verify")),
        });
        let level = |needs_person| if needs_person { Level::Error } else { Level::Warning };
        all.extend(
            view.paused_agents
                .into_iter()
                .map(|pause| Diagnosis::new(level(pause.needs_person), pause.message)),
        );
        Ok(all)
    }

    fn diagnose_agent(&self, name: &str, settings: &Settings) -> Vec<Diagnosis> {
        let agent: Agent =
            match self.config().and_then(|config| config.agent(name).map_err(crate::Error::invalid)) {
                Ok(agent) => agent,
                Err(error) => return vec![verdict(Err(error))],
            };
        let env = environment(self, settings);
        let search_path = agent.env.get("PATH").or(env.get("PATH")).map_or("", String::as_str);
        let program = agent.command.first().map_or("", String::as_str);
        let program = match maestro_worker::locate(program, search_path, "/".as_ref()) {
            Ok(program) => program,
            Err(missing) => return vec![Diagnosis::new(Level::Error, missing.message())],
        };
        let found = message!("doctor.agent", agent = name, program = program.display());
        [found]
            .into_iter()
            .chain(agent.billing(&env))
            .map(|message| Diagnosis::new(Level::Ok, message))
            .collect()
    }
}

fn sandbox(settings: &Settings) -> Diagnosis {
    match (settings.sandbox, maestro_sandbox::check_available()) {
        (Switch::Off, _) => Diagnosis::new(Level::Warning, message!("doctor.sandbox_off")),
        (Switch::On, Ok(())) => Diagnosis::new(Level::Ok, message!("doctor.sandbox")),
        (Switch::On, Err(unavailable)) => Diagnosis::new(Level::Error, unavailable.message()),
    }
}
