use std::process::Command;

use maestro_api::{ExportResponse, LanguageQuery};
use maestro_rules::TaskId;
use maestro_text::{inert, inert_line};

use crate::context::Context;
use crate::exit::Result;
use crate::render::style::bold;
use crate::render::table::Table;
use crate::words::language;

#[derive(serde::Serialize)]
struct Export {
    #[serde(flatten)]
    request: ExportResponse,
    push: String,
}

pub fn run(context: &Context, id: TaskId) -> Result {
    let client = context.client()?;
    let request = client.export(id, &LanguageQuery { language: language() })?;
    let remote = only_remote(&client.project(context.project_of(Some(id))?)?.root);
    let push = shlex::try_join(["git", "push", remote.as_deref().unwrap_or("REMOTE"), &request.branch]);
    context.answer(&Export { push: push.unwrap_or_default(), request }, |Export { request, push }| {
        let mut table = Table::default();
        table.fact(say!("label.branch"), Some(inert_line(&request.branch)));
        table.fact(say!("label.head"), Some(request.head.to_string()));
        table.fact(say!("label.target"), Some(inert_line(&request.target)));
        table.fact(say!("label.push"), Some(inert_line(push)));
        format!(
            "{}\n\n{}\n\n{}",
            table.whole(),
            bold(inert_line(&request.title)),
            inert(request.body.trim_end())
        )
    })
}

/// With several remotes, the choice is the person's.
fn only_remote(root: &str) -> Option<String> {
    let output = Command::new("git").args(["-C", root, "remote"]).output().ok()?;
    let remotes = String::from_utf8_lossy(&output.stdout);
    (remotes.lines().count() == 1).then(|| remotes.trim().to_owned())
}
