//! Maestro on a site, with its defaults: the sandbox, both reviews, durable writes and a tested landing.

use std::path::PathBuf;
use std::time::Duration;

use maestro_api::DaemonInfo;

use crate::site::Site;
use crate::timing::time;

pub fn program() -> PathBuf {
    std::env::var_os("MAESTRO_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_maestro").into()).into()
}

pub struct Maestro<'a> {
    pub site: &'a Site,
    program: PathBuf,
}

impl<'a> Maestro<'a> {
    /// `work` is what the agent does, in `sh`, before it writes the task's file.
    pub fn new(site: &'a Site, work: &str, settings: &str) -> Self {
        let agent = format!(
            "case $MAESTRO_STEP in\n\
             execute) {work}; echo $MAESTRO_TASK > task-$MAESTRO_TASK.txt ;;\n\
             *) echo '{{\"verdict\": \"approve\", \"summary\": \"fine\", \"findings\": []}}' ;;\n\
             esac\n"
        );
        Self::with_agent(site, &agent, settings)
    }

    pub fn with_agent(site: &'a Site, script: &str, settings: &str) -> Self {
        let agent = site.write("agent.sh", script);
        site.write(
            "home/.maestro/config.toml",
            &format!("[agents.sh]\nkind = \"command\"\ncommand = [\"sh\", {agent:?}]\n"),
        );
        let settings =
            site.write("settings.toml", &format!("sandbox_write = [{:?}]\n{settings}", site.path("shared")));
        let maestro = Self { site, program: program() };
        maestro.run(&["init", "--config", settings.to_str().unwrap()]);
        maestro
    }

    /// A command that succeeds, or ends because a person is needed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.site.run(&self.program, args, &[0, 3])
    }

    /// Returns the new task's id.
    pub fn add(&self, flags: &[&str]) -> String {
        let task: serde_json::Value =
            serde_json::from_str(&self.run(&[&["--json", "add", "Write a file"], flags].concat())).unwrap();
        task["id"].to_string()
    }

    /// Returns how long the import took.
    pub fn import_held(&self, tasks: usize) -> Duration {
        let line = |task| format!("- [ ] Make part {task} of the product do what its users expect\n");
        let list = self.site.write("backlog.md", &(0..tasks).map(line).collect::<String>());
        time(|| drop(self.run(&["import", "--hold", list.to_str().unwrap()])))
    }

    pub fn daemon(&self) -> DaemonInfo {
        serde_json::from_str(&self.run(&["--json", "daemon", "status"])).unwrap()
    }
}

impl Drop for Maestro<'_> {
    fn drop(&mut self) {
        self.site.run(&self.program, &["daemon", "stop", "--kill"], &[0, 1]);
    }
}
