use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use maestro_api::{SetParams, SettingsText};
use maestro_rules::{ProjectId, message};
use maestro_text::inert;
use serde_json::Value;

use crate::context::Context;
use crate::exit::{Error, Exit, Result};
use crate::{editor, input, output};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Print one setting, or all of them
    Get {
        /// Such as `concurrency` or `checks.lint`
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        key: Option<String>,
    },
    /// Change one setting
    Set {
        /// Such as `concurrency` or `checks.lint`
        key: String,
        /// Text needs no TOML quotes; a list is written as `'["a", "b"]'`
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Put one setting back to its default
    Unset {
        /// Such as `concurrency` or `checks.lint`
        key: String,
    },
    /// Change all settings in your editor, as TOML
    Edit {
        /// Take all settings from this file instead
        #[arg(long)]
        file: Option<PathBuf>,
    },
    /// Print all settings as TOML, which `init --config` reads
    Export,
}

pub fn run(context: &Context, action: Action) -> Result {
    let (project, client) = (context.project()?, context.client()?);
    match action {
        Action::Get { key: Some(key) } => context.answer(&client.setting(project.id, &key)?.value, plainly),
        Action::Get { key: None } | Action::Export if context.json => {
            output::json(&project.settings).map(|()| Exit::Done)
        }
        Action::Get { key: None } | Action::Export => {
            output::text(&inert(&client.settings(project.id)?.toml)).map(|()| Exit::Done)
        }
        Action::Set { key, value } => set(context, project.id, SetParams { key, value: Some(value) }),
        Action::Unset { key } => set(context, project.id, SetParams { key, value: None }),
        Action::Edit { file } => {
            let replace = |toml| Ok(client.replace_settings(project.id, &SettingsText { toml })?);
            let changed = match file {
                Some(file) => Some(replace(input::read_text(&file)?)?),
                None if output::is_attended() || editor::chosen().is_some() => editor::edit(
                    &client.settings(project.id)?.toml,
                    ".toml",
                    "maestro config edit --file",
                    replace,
                )?,
                None => return Err(Error::Usage(message!("cli.no_editor"))),
            };
            let outcome = if changed.is_some() { say!("cli.settings_saved") } else { say!("cli.unchanged") };
            context.answer(&changed.unwrap_or(project).settings, |_| outcome)
        }
    }
}

fn set(context: &Context, project: ProjectId, params: SetParams) -> Result {
    let settings = context.client()?.set(project, &params)?.settings;
    context.answer(&settings, |_| match params.value {
        Some(value) => say!("cli.setting_set", key = params.key, value = value),
        None => say!("cli.setting_unset", key = params.key),
    })
}

fn plainly(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text).into_owned(),
        other => inert(&other.to_string()).into_owned(),
    }
}
