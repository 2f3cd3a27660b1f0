//! A launchd user agent.

use std::path::{Path, PathBuf};

use maestro_rules::Message;
use maestro_text::escape_markup;

use super::{ARGUMENTS, Definition, System, run};

const LABEL: &str = "local.maestro.daemon";

pub struct Launchd;

impl System for Launchd {
    fn name(&self) -> &'static str {
        "launchd"
    }

    fn tool(&self) -> &'static str {
        "launchctl"
    }

    fn file(&self, user_home: &Path) -> PathBuf {
        user_home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
    }

    fn contents(&self, definition: &Definition) -> String {
        format!(
            include_str!("maestro.plist"),
            label = LABEL,
            program = self.program_entry(definition.program),
            arguments = ARGUMENTS.map(string).concat(),
            home = self.home_entry(definition.home),
            search_path = variable("PATH", definition.search_path),
            log = string(definition.log),
        )
    }

    fn program_entry(&self, program: &str) -> String {
        format!("<array>{}", string(program))
    }

    fn home_entry(&self, home: &str) -> String {
        variable("MAESTRO_HOME", home)
    }

    fn enable(&self, file: &Path) -> Result<(), Message> {
        // launchd reads the file only when it loads the agent.
        self.disable()?;
        run(self.tool(), &["bootstrap", &domain(), &file.to_string_lossy()]).map(drop)
    }

    fn disable(&self) -> Result<(), Message> {
        if run(self.tool(), &["print", &target()]).is_ok() {
            run(self.tool(), &["bootout", &target()])?;
        }
        Ok(())
    }

    fn restart(&self) -> Result<(), Message> {
        run(self.tool(), &["kickstart", "-k", &target()]).map(drop)
    }

    fn is_running(&self) -> bool {
        run(self.tool(), &["print", &target()]).is_ok_and(|facts| facts.contains("state = running"))
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn target() -> String {
    format!("{}/{LABEL}", domain())
}

fn variable(name: &str, value: &str) -> String {
    format!("<key>{name}</key>{}", string(value))
}

fn string(text: &str) -> String {
    format!("<string>{}</string>", escape_markup(text))
}
