//! The daemon as a user service. Its file is the only record: a service is installed if that is there.

mod launchd;
mod systemd;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use maestro_api::Home;
use maestro_rules::{Message, message};

/// What follows the program in a service's command line.
const ARGUMENTS: [&str; 3] = ["daemon", "run", "--take-over"];

/// What a service's file records.
struct Definition<'a> {
    program: &'a str,
    home: &'a str,
    log: &'a str,
    search_path: &'a str,
}

/// launchd or systemd.
trait System {
    fn name(&self) -> &'static str;
    fn tool(&self) -> &'static str;
    fn file(&self, user_home: &Path) -> PathBuf;
    fn contents(&self, definition: &Definition) -> String;
    /// The part of the contents that names the program.
    fn program_entry(&self, program: &str) -> String;
    /// The part of the contents that names Maestro's home.
    fn home_entry(&self, home: &str) -> String;
    fn enable(&self, file: &Path) -> Result<(), Message>;
    /// Also stops the daemon.
    fn disable(&self) -> Result<(), Message>;
    fn restart(&self) -> Result<(), Message>;
    fn is_running(&self) -> bool;
}

pub struct Service {
    system: &'static dyn System,
    pub file: PathBuf,
}

/// What a service's file says, as seen by this command.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Absent,
    OtherHome,
    OtherProgram,
    Current,
}

impl Service {
    pub fn find() -> Result<Self, Message> {
        let mut systems: [&'static dyn System; 2] = [&systemd::Systemd, &launchd::Launchd];
        if cfg!(target_os = "macos") {
            systems.reverse();
        }
        let system = systems.into_iter().find(|system| which::which(system.tool()).is_ok());
        let system = system.ok_or_else(|| message!("service.no_system"))?;
        Ok(Self { system, file: system.file(&env::home_dir().ok_or_else(|| message!("cli.no_home"))?) })
    }

    pub fn system_name(&self) -> &'static str {
        self.system.name()
    }

    pub fn is_running(&self) -> bool {
        self.system.is_running()
    }

    pub fn standing(&self, home: &Home) -> Result<Standing, Message> {
        let Some(contents) = self.read()? else { return Ok(Standing::Absent) };
        let names =
            |program: &PathBuf| contents.contains(&self.system.program_entry(&program.to_string_lossy()));
        Ok(if !contents.contains(&self.system.home_entry(&home.path().to_string_lossy())) {
            Standing::OtherHome
        } else if paths_of_this_program()?.iter().any(names) {
            Standing::Current
        } else {
            Standing::OtherProgram
        })
    }

    /// If the system refuses, the file is left as it was.
    pub fn install(&self, home: &Home) -> Result<(), Message> {
        if self.standing(home)? == Standing::OtherHome {
            return Err(message!("service.other_home", file = self.file.display()));
        }
        let (programs, log) = (paths_of_this_program()?, home.daemon_log());
        let search_path = PathBuf::from(env::var_os("PATH").unwrap_or_default());
        let definition = Definition {
            program: recordable(&programs[0])?,
            home: recordable(home.path())?,
            log: recordable(&log)?,
            search_path: recordable(&search_path)?,
        };
        let before = self.read()?;
        self.write(Some(&self.system.contents(&definition)))?;
        self.system.enable(&self.file).or_else(|refusal| self.write(before.as_deref()).and(Err(refusal)))
    }

    pub fn uninstall(&self) -> Result<(), Message> {
        self.system.disable()?;
        self.write(None)
    }

    /// Whether the system has taken on starting this very program for this home.
    pub fn starts(home: &Home) -> bool {
        Self::find().is_ok_and(|service| {
            service.standing(home) == Ok(Standing::Current) && service.system.restart().is_ok()
        })
    }

    fn read(&self) -> Result<Option<String>, Message> {
        match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read
                .map(Some)
                .map_err(|cause| message!("cli.unreadable", file = self.file.display(), cause = cause)),
        }
    }

    fn write(&self, contents: Option<&str>) -> Result<(), Message> {
        let folder = self.file.parent().unwrap_or(&self.file);
        match contents {
            Some(contents) => fs::create_dir_all(folder).and_then(|()| fs::write(&self.file, contents)),
            None => fs::remove_file(&self.file),
        }
        .map_err(|cause| message!("cli.unwritable", folder = folder.display(), cause = cause))
    }
}

/// A link on the PATH comes first, as a package manager keeps that and moves the file behind it.
fn paths_of_this_program() -> Result<Vec<PathBuf>, Message> {
    let real = env::current_exe().and_then(fs::canonicalize);
    let real = real.map_err(|cause| message!("launch.cannot_start", cause = cause))?;
    let on_path = which::which_all_global("maestro").into_iter().flatten();
    let mut paths: Vec<_> = on_path
        .filter(|path| path.is_absolute() && fs::canonicalize(path).is_ok_and(|path| path == real))
        .collect();
    paths.push(real);
    Ok(paths)
}

fn recordable(path: &Path) -> Result<&str, Message> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.ok_or_else(|| message!("service.unrecordable", value = path.display()))
}

/// What the command printed.
fn run(tool: &str, arguments: &[&str]) -> Result<String, Message> {
    let failed = |cause: &str| {
        message!("service.refused", command = [&[tool], arguments].concat().join(" "), cause = cause)
    };
    let output = Command::new(tool).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| failed(&cause.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
