//! A project's set-up and health.

use maestro_api::{Diagnosis, InitResponse, Level};
use maestro_rules::{Gate, Role, Switch, message};
use maestro_text::inert_line;

use super::style::{Mark, bold, indent, lines, warning, with_hint};
use super::table::Table;
use super::units::listed;

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mark = match diagnosis.level {
        Level::Ok => Mark::Passed,
        Level::Warning => Mark::Caution,
        Level::Error => Mark::Failed,
    };
    mark.before(with_hint(&diagnosis.message))
}

/// What `init` chose, and what is worth knowing before work starts.
pub fn choices(init: &InitResponse) -> String {
    let (project, settings) = (&init.project, &init.project.settings);
    let heading = match init.is_new {
        true => say!("init_line.registered", name = &project.name, root = &project.root),
        false => say!("init_line.known", name = &project.name, root = &project.root),
    };
    let mut table = Table::default();
    table.fact("target".to_owned(), Some(inert_line(&settings.target)));
    table.fact("agent".to_owned(), Some(inert_line(&settings.agent)));
    for role in Role::ALL {
        table.fact(format!("agents.{role}"), Some(listed(settings.agents.get(&role))));
    }
    table.fact("model".to_owned(), Some(listed(&settings.model)));
    for (gate, command) in settings.commands() {
        table.fact(inert_line(&gate.to_string()), Some(inert_line(command)));
    }
    table.fact(
        "verify".to_owned(),
        settings.command(&Gate::Verify).is_none().then(|| warning(say!("init_line.no_verify"))),
    );
    table.fact(
        "sandbox".to_owned(),
        Some(if settings.sandbox == Switch::On { "on".to_owned() } else { warning("off") }),
    );
    let proposals = init.proposed_checks.iter().map(|(name, command)| {
        let quoted = shlex::try_quote(command).unwrap_or_default();
        Mark::Plain.before(with_hint(&message!(
            "init_line.proposal",
            name = name,
            command = command,
            quoted = quoted
        )))
    });
    let notes = init.notes.iter().map(diagnosis);
    lines([bold(heading), indent(&table.whole())].into_iter().chain(notes).chain(proposals))
}
