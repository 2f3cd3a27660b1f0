//! The real agent programs in place of the scripted agent, talking to a scripted model.

use std::fs;
use std::os::unix::fs::symlink;

use maestro_rules::Step;
use maestro_scripted_model::{Cli, Reply, ScriptedModel, Turn};
use serde_json::json;

use super::Rig;

/// How each step's prompt introduces its role.
const ROLES: [(&str, Step); 6] = [
    ("You are the code reviewer", Step::CodeReview),
    ("You are the security reviewer", Step::SecurityReview),
    ("You are sizing a task", Step::Triage),
    ("You are writing the spec", Step::Spec),
    ("You are splitting a large task", Step::Decompose),
    ("You are resolving a merge conflict", Step::Resolve),
];

impl Rig {
    /// Not yet registered. The user has installed this program and no other agent.
    pub fn with_program(cli: Cli, model: &ScriptedModel) -> Self {
        let mut rig = Self::unregistered();
        fs::remove_file(rig.maestro_home().join("config.toml")).unwrap();
        rig.lend("node");
        rig.install_program(cli, model);
        rig
    }

    /// Puts the program on the PATH. Only its own settings file knows where the model is.
    pub fn install_program(&mut self, cli: Cli, model: &ScriptedModel) {
        symlink(cli.program(), self.path("bin").join(cli.name())).unwrap();
        let env = cli.set_up(model, &self.home).env;
        self.env.extend(env.into_iter().filter(|(name, _)| name != "PATH"));
    }
}

/// The step that a model is asked about, also in a resumed conversation.
pub fn step_of(turn: &Turn) -> Step {
    ROLES.into_iter().find(|(role, _)| turn.body.contains(role)).map_or(Step::Execute, |(_, step)| step)
}

pub fn approval() -> Reply {
    Reply::Json(json!({"verdict": "approve", "summary": "fine", "findings": []}))
}

pub fn rejection(problem: &str) -> Reply {
    let finding = json!({"severity": "must_fix", "problem": problem, "file": null, "line": null});
    Reply::Json(json!({"verdict": "reject", "summary": "not yet", "findings": [finding]}))
}
