//! Scripting the rig's agent, and seeing what it was asked. `agent.sh` has what a script can use.

use std::fs;

use super::{Rig, write};

impl Rig {
    pub(super) fn install_agent(&self) {
        let program = self.path("agent/agent.sh");
        write(&program, include_str!("agent.sh"));
        let config = format!("[agents.scripted]\nkind = \"command\"\ncommand = [\"/bin/sh\", {program:?}]\n");
        write(&self.maestro_home().join("config.toml"), &config);
    }

    /// What the agent does in a step, in `sh`. The step `review` stands for every review without a script of its own.
    pub fn script(&self, step: &str, script: &str) {
        write(&self.path("agent/steps").join(step), script);
    }

    /// The steps that the agent was started for, in order.
    pub fn calls(&self, task: u32) -> Vec<String> {
        let calls = fs::read_to_string(self.shared.join("calls")).unwrap_or_default();
        calls.lines().filter_map(|line| line.strip_prefix(&format!("{task} "))).map(str::to_owned).collect()
    }

    pub fn call_count(&self, task: u32, step: &str) -> usize {
        self.calls(task).iter().filter(|called| *called == step).count()
    }

    /// The prompt of a step's nth call, from 1.
    #[track_caller]
    pub fn prompt(&self, task: u32, step: &str, call: u32) -> String {
        fs::read_to_string(self.shared.join(format!("prompt.{task}.{step}.{call}"))).unwrap()
    }

    /// Waits until a script has come to `hold NAME`.
    #[track_caller]
    pub fn reached(&self, name: &str) {
        self.until(&format!("a script holds at {name}"), || {
            self.shared.join(format!("reached.{name}")).exists()
        });
    }

    pub fn release(&self, name: &str) {
        write(&self.shared.join(format!("released.{name}")), "");
    }
}
