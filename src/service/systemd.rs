//! A systemd user unit.

use std::env;
use std::path::{Path, PathBuf};

use maestro_rules::Message;

use super::{ARGUMENTS, Definition, System, run};

const UNIT: &str = "maestro.service";

pub struct Systemd;

impl Systemd {
    fn control(&self, arguments: &[&str]) -> Result<(), Message> {
        run(self.tool(), &[&["--user"], arguments].concat()).map(drop)
    }
}

impl System for Systemd {
    fn name(&self) -> &'static str {
        "systemd"
    }

    fn tool(&self) -> &'static str {
        "systemctl"
    }

    fn file(&self, user_home: &Path) -> PathBuf {
        let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        named.unwrap_or_else(|| user_home.join(".config")).join("systemd/user").join(UNIT)
    }

    fn contents(&self, definition: &Definition) -> String {
        format!(
            include_str!("maestro.service"),
            program = self.program_entry(definition.program),
            arguments = ARGUMENTS.join(" "),
            home = self.home_entry(definition.home),
            search_path = variable("PATH", definition.search_path),
            log = definition.log.replace('%', "%%"),
        )
    }

    fn program_entry(&self, program: &str) -> String {
        format!("ExecStart={}", quoted(program))
    }

    fn home_entry(&self, home: &str) -> String {
        variable("MAESTRO_HOME", home)
    }

    fn enable(&self, _: &Path) -> Result<(), Message> {
        self.control(&["daemon-reload"]).and_then(|()| self.control(&["enable", UNIT]))
    }

    fn disable(&self) -> Result<(), Message> {
        self.control(&["disable", "--now", UNIT])
    }

    fn restart(&self) -> Result<(), Message> {
        self.control(&["restart", UNIT])
    }

    fn is_running(&self) -> bool {
        self.control(&["is-active", "--quiet", UNIT]).is_ok()
    }
}

fn variable(name: &str, value: &str) -> String {
    format!("Environment={}", quoted(&format!("{name}={value}")))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
