//! `config.toml`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use maestro_config::Config;
use maestro_rules::Message;

use crate::refusal;

fn load(bytes: impl AsRef<[u8]>) -> Result<Config, Message> {
    let file = tempfile::NamedTempFile::new().expect("a file");
    fs::write(&file, bytes).expect("room for it");
    Config::load(file.path())
}

#[test]
fn a_missing_file_is_the_default_and_an_unreadable_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Config::load(&folder.path().join("config.toml")), Ok(Config::default()));
    assert!(refusal(Config::load(folder.path())).contains("cannot be read"));
}

#[test]
fn utf_16_with_crlf_reads_like_a_clean_file() {
    let text = "port = 7\n[agents.mine]\nkind = 'command'\ncommand = ['代理']\n";
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let config = load(saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!((config.port, config.agent("mine").unwrap().command), (7, vec!["代理".to_owned()]));
    assert_eq!(load(saved), Ok(config));
}

#[test]
fn a_fault_names_its_line() {
    for (toml, expected) in [
        ("\nprot = 1", "line 2: unknown key `prot`; did you mean `port`?"),
        ("port = 70000", "line 1: `port` must be a whole number from 0 to 65535"),
        (
            "[agents.a]\nkind = 'comand'",
            "line 2: `comand` is not known in `agents.a.kind`; did you mean `command`?",
        ),
        ("\n[agents.a]\ncommand = ['x']", "line 2: `agents.a` needs `kind`"),
        ("\n\n[agents.a]\nkind = 'command'", "line 3: "),
    ] {
        let said = refusal(load(toml));
        assert!(said.contains(expected), "{toml}: {said}");
    }
    assert!(refusal(Config::default().agent("cluade")).contains("did you mean `claude`?"));
}

#[test]
fn agents_in_the_file_come_before_built_in_ones() {
    let folder = tempfile::tempdir().unwrap();
    let first = |toml: &str| load(toml).unwrap().first_agent_found(folder.path().to_str().unwrap());
    assert_eq!(first(""), None);
    for program in ["codex", "present"] {
        fs::write(folder.path().join(program), "").unwrap();
        fs::set_permissions(folder.path().join(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let agent = |name: &str, program: &str| {
        format!("agents.{name} = {{ kind = 'command', command = ['{program}'] }}\n")
    };
    assert_eq!(first("").unwrap(), "codex");
    assert_eq!(
        first(&[agent("y", "absent"), agent("z", "present"), agent("a", "present")].concat()).unwrap(),
        "z"
    );
    assert_eq!(first(&agent("y", "absent")).unwrap(), "y");
}
