//! What is read from `config.toml` and from an agent's own settings.

use std::fs;

use maestro_agents::{Agent, Env};
use maestro_rules::{Message, message};
use tempfile::TempDir;

fn configure(text: &str) -> Result<Agent, Message> {
    Agent::configured("mine", toml::from_str(text).unwrap())
}

fn home_with(file: &str, text: &str) -> (TempDir, Env) {
    let home = TempDir::new().unwrap();
    fs::create_dir_all(home.path().join(file).parent().unwrap()).unwrap();
    fs::write(home.path().join(file), text).unwrap();
    let env = Env::from([("HOME".into(), home.path().display().to_string())]);
    (home, env)
}

#[test]
fn only_claude_and_codex_may_leave_out_the_command_and_unknown_keys_are_refused() {
    assert_eq!(configure("kind = 'codex'").unwrap().command, ["codex"]);
    for text in ["kind = 'command'", "kind = 'acp'", "kind = 'claude'\ncommand = ['']"] {
        assert_eq!(configure(text), Err(message!("agent_setup.no_command", agent = "mine")));
    }
    let error = toml::from_str::<maestro_agents::AgentConfig>("kind = 'claude'\ncomand = []").unwrap_err();
    assert!(error.message().contains("comand"));
}

#[test]
fn an_agent_is_looked_for_only_on_the_given_path() {
    let empty = TempDir::new().unwrap();
    let agent = configure("kind = 'command'\ncommand = ['sh']").unwrap();
    assert_eq!(agent.locate(empty.path().to_str().unwrap()), None);
    assert_eq!(agent.locate("/bin"), Some("/bin/sh".into()));
}

#[test]
fn claude_is_described_by_its_settings_however_they_were_saved() {
    let claude = Agent::built_in("claude").unwrap();
    let settings = "\u{feff}{\r\n\"model\": \"sonnet\", \"env\": {\"CLAUDE_CODE_USE_BEDROCK\": \"1\"}}";
    let (home, env) = home_with(".claude/settings.json", settings);
    assert_eq!(claude.configured_model(&env).unwrap(), "sonnet");
    assert_eq!(
        claude.billing(&env),
        Some(message!("billing.provider", agent = "claude", provider = "Amazon Bedrock"))
    );
    let needs_aws = |env| claude.model_keys(env).contains(&"AWS_SECRET_ACCESS_KEY".to_owned());
    assert!(needs_aws(&env) && !needs_aws(&Env::new()));
    assert_eq!(claude.credential_paths(&env), [home.path().join(".aws")]);
}

#[test]
fn billing_names_the_key_that_displaces_a_login() {
    for (name, variable) in [("claude", "ANTHROPIC_API_KEY"), ("codex", "CODEX_API_KEY")] {
        let billing =
            |value: &str| Agent::built_in(name).unwrap().billing(&[(variable.into(), value.into())].into());
        assert_eq!(billing("dummy"), Some(message!("billing.key", agent = name, variable = variable)));
        assert_eq!(billing(""), Some(message!("billing.login", agent = name)));
    }
}

#[test]
fn codex_is_described_by_the_config_in_the_home_that_the_agent_names() {
    let config = "\u{feff}model = 'big'\r\nmodel_provider = 'corp'\r\n[model_providers.corp]\r\nenv_key = 'CORP_KEY'\r\n";
    let (home, env) = home_with("elsewhere/config.toml", config);
    let mut codex = Agent::built_in("codex").unwrap();
    codex.env.insert("CODEX_HOME".into(), home.path().join("elsewhere").display().to_string());
    assert_eq!(codex.configured_model(&env).unwrap(), "big");
    assert!(codex.model_keys(&env).contains(&"CORP_KEY".to_owned()));
    assert_eq!(codex.state_paths(&env), [home.path().join("elsewhere")]);
    assert_eq!(codex.billing(&env), Some(message!("billing.provider", agent = "codex", provider = "corp")));
}

#[test]
fn commands_for_a_person_leave_out_the_protocol() {
    let opencode = Agent::built_in("opencode").unwrap();
    assert_eq!(opencode.login_command().unwrap(), "opencode auth login");
    assert_eq!(opencode.interactive("ses_1").unwrap(), ["opencode", "--session", "ses_1"]);
    let gemini = configure("kind = 'acp'\ncommand = ['npx', '@google/gemini-cli@0.72.0', '--acp']").unwrap();
    assert_eq!(gemini.interactive("1a").unwrap(), ["npx", "@google/gemini-cli@0.72.0", "--resume", "1a"]);
    assert_eq!(configure("kind = 'acp'\ncommand = ['other']").unwrap().interactive("1a"), None);
}
