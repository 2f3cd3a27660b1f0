//! The demo's own repository, home and daemon, in a temporary folder. None of the user's settings reach them.

use std::fmt::Display;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use maestro_api::Home;
use maestro_rules::{Message, message};
use tempfile::TempDir;

use crate::{launch, output};

const KIT: [(&str, &str); 5] = [
    ("agent.sh", include_str!("agent.sh")),
    ("kit/README.md", "# kit\n\nSmall shell functions. Run the tests with `sh test.sh`.\n"),
    ("kit/test.sh", include_str!("test.sh")),
    ("kit/src/upper.sh", "upper() {\n    printf '%s\\n' \"$1\" | tr '[:lower:]' '[:upper:]'\n}\n"),
    ("kit/tests/upper_test.sh", ". ./src/upper.sh\n\nexpect 'HELLO' upper 'Hello'\n"),
];

const GIT_CONFIG: &str = "[user]\nname = Maestro demo\nemail = demo@example.invalid\n";

pub struct Stage {
    name: &'static str,
    folder: TempDir,
    home: Home,
    is_kept: bool,
}

impl Stage {
    pub fn set(is_kept: bool) -> Result<Self, Message> {
        let stage = Self::empty("kit", &KIT, is_kept)?;
        stage.run("git", &["add", "."])?;
        stage.run("git", &["commit", "--quiet", "--message=Start the kit"])?;
        Ok(stage)
    }

    /// A repository without commits, in the folder `name`. `files` must include the agent's script.
    pub fn empty(name: &'static str, files: &[(&str, &str)], is_kept: bool) -> Result<Self, Message> {
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("maestro-demo-").disable_cleanup(is_kept).tempdir().map_err(failed)?;
        let home = Home::at(folder.path().join("home")).map_err(failed)?;
        let stage = Self { name, folder, home, is_kept };
        stage.write_files(files).map_err(failed)?;
        stage.run("git", &["init", "--quiet", "--initial-branch=main"])?;
        launch::start(&stage.home, |command| stage.isolate(command))?;
        Ok(stage)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn repository(&self) -> PathBuf {
        self.folder.path().join(self.name)
    }

    /// Runs a program in the repository, and returns what it printed.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<String, Message> {
        let mut command = Command::new(program);
        self.isolate(&mut command);
        let failed = |cause: &dyn Display| failed(format_args!("{program}: {cause}"));
        let output = command
            .args(arguments)
            .current_dir(self.repository())
            .output()
            .map_err(|cause| failed(&cause))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(text) } else { Err(failed(&text.trim())) }
    }

    fn write_files(&self, files: &[(&str, &str)]) -> io::Result<()> {
        fs::create_dir_all(self.repository())?;
        let command = toml::Value::from(vec!["sh", &self.folder.path().join("agent.sh").to_string_lossy()]);
        let config = format!("port = 0\n\n[agents.scripted]\nkind = \"command\"\ncommand = {command}\n");
        for (name, text) in
            files.iter().chain(&[("home/config.toml", config.as_str()), ("user/.gitconfig", GIT_CONFIG)])
        {
            let file = self.folder.path().join(name);
            file.parent().map(fs::create_dir_all).transpose()?;
            fs::write(file, text)?;
        }
        Ok(())
    }

    fn isolate(&self, command: &mut Command) {
        let kept = ["PATH", "TMPDIR"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        command
            .env_clear()
            .envs(kept)
            .env("HOME", self.folder.path().join("user"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = launch::stop(&self.home, true);
        if self.is_kept {
            let (home, repository) = (self.home.path().display(), self.repository());
            output::note(&say!("demo.kept", home = home, repository = repository.display()));
        }
    }
}

fn failed(cause: impl Display) -> Message {
    message!("demo.failed", cause = cause)
}
