//! A forge: where it stands, what a pause shows, and the summary that every exit ends with.

use maestro_api::{Analysis, ForgeView, ModuleView, ProposalKind};
use maestro_rules::forge::{
    Document, ForgePause, ForgeState, ItemStatus, ModuleStage, PauseKind, Phase, Question, Search, Timeline,
};
use maestro_rules::{Outlook, message};
use maestro_text::{inert, inert_line};

use super::style::{Mark, bold, dim, hang, indent, lines, notable, prose, section, with_hint, wrapped};
use super::units::{cost, listed, milliseconds, total_cost};
use crate::words::words;

fn parts(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn titled(heading: String, entries: impl IntoIterator<Item = String>) -> Option<String> {
    Some(lines(entries)).filter(|body| !body.is_empty()).map(|body| section(heading, &body))
}

fn place(phase: Phase, module: Option<&str>) -> String {
    let module = module.filter(|name| !name.is_empty()).map(|name| format!(" · {}", inert_line(name)));
    format!("{} · {}{}", bold(say!("forge_line.name")), notable(phase), module.unwrap_or_default())
}

/// The line for an event.
pub fn change(phase: Phase, module: Option<&str>, pause: Option<&ForgePause>) -> String {
    match pause {
        Some(pause) => {
            Mark::Caution.before(format_args!("{}: {}", place(phase, module), words(&pause.message)))
        }
        None => Mark::Started.before(place(phase, module)),
    }
}

pub fn headline(view: &ForgeView) -> String {
    let passed = view.modules.iter().filter(|module| module.stage == ModuleStage::Passed).count();
    let progress = (!view.modules.is_empty()).then(|| format!(" · {passed}/{}", view.modules.len()));
    let spent = view.cost_usd.map(|usd| format!(" · {}", cost(Some(usd))));
    let place = place(view.state.phase, Some(&view.state.current_module));
    format!("{place}{}{}", progress.unwrap_or_default(), spent.unwrap_or_default())
}

pub fn question(number: usize, asked: &Question) -> String {
    let recommended = say!("forge_line.recommended", answer = inert_line(&asked.recommended));
    let text = lines([prose(&inert_line(&asked.question)), dim(prose(&recommended))]);
    format!("{number}. {}", hang(&text, 3))
}

fn search(search: &Search) -> String {
    let Search { source, query, fault, found } = search;
    match fault {
        Some(cause) => format!(
            "\"{}\": {}",
            inert_line(query),
            say!("research.not_searched", source = source, cause = cause.clone())
        ),
        None => say!("forge_line.found", source = source, query = query, count = found.len()),
    }
}

fn module(module: &ModuleView) -> String {
    let done = module.items.iter().filter(|item| item.status == ItemStatus::Done).count();
    let mark = match module.stage {
        ModuleStage::Passed => Mark::Passed,
        ModuleStage::Waiting => Mark::Plain,
        ModuleStage::Building | ModuleStage::Reviewing => Mark::Started,
    };
    let (stage, count, rounds) = (module.stage, module.items.len(), module.review.rounds);
    let state = say!("forge_line.module", stage = stage, done = done, count = count, rounds = rounds);
    mark.before(format_args!("{}  {}", inert_line(&module.name), dim(state)))
}

pub fn status(view: &ForgeView) -> String {
    parts([
        titled(say!("forge_line.modules"), view.modules.iter().map(module)),
        questions(view),
        Some(summary(view)),
    ])
}

fn questions(view: &ForgeView) -> Option<String> {
    let asked = titled(
        say!("forge_line.questions"),
        (1..).zip(&view.questions).map(|(number, asked)| question(number, asked)),
    );
    asked.map(|asked| format!("{asked}\n{}", indent(&wrapped(&say!("forge_line.questions_unattended")))))
}

/// What a command prints when forge has paused or ended.
pub fn at_rest(view: &ForgeView, document: Option<(Document, &str)>) -> String {
    let kind = view.pause.as_ref().map(|pause| pause.kind);
    let is_done = view.state.phase == Phase::Done;
    let research = view.research.iter().filter(|_| kind == Some(PauseKind::Features)).map(search);
    let features = lines(view.features.iter().map(|feature| format!("- {feature}")));
    parts([
        document.map(|(document, text)| format!("{}\n\n{}", bold(document.path()), inert(text).trim_end())),
        titled(say!("forge_line.research"), research),
        questions(view),
        titled(
            say!("forge_line.modules"),
            view.modules.iter().filter(|_| kind != Some(PauseKind::Architecture)).map(module),
        ),
        titled(
            say!("forge_line.documents"),
            view.documents.iter().filter(|_| is_done).map(|one| one.path().to_owned()),
        ),
        Some(summary(view)),
        is_done.then(|| wrapped(&say!("forge_summary.guidance", features = features))),
    ])
}

fn summary(view: &ForgeView) -> String {
    let ForgeState { phase, must_fix_count: must_fix, suggestion_count, retry_count, locked, .. } =
        view.state;
    let is_moving = view.outlook == Outlook::Moving;
    let has_failed = view
        .pause
        .as_ref()
        .is_some_and(|pause| matches!(pause.kind, PauseKind::Failure | PauseKind::RoundCap));
    let status = match () {
        () if locked => message!("forge_summary.locked"),
        () if must_fix > 0 || has_failed => message!("forge_summary.to_fix"),
        () if is_moving => message!("forge_summary.running"),
        () => message!("forge_summary.complete"),
    };
    let next = match (&view.waiting_message, phase) {
        (Some(waiting), _) => with_hint(waiting),
        (_, Phase::Done) => say!("forge_summary.next_done"),
        _ if is_moving => say!("forge_summary.next_none"),
        _ => say!("forge_line.abandoned"),
    };
    let latest = view.documents.iter().rev().take(3).rev().map(|document| document.path());
    let closing = match (locked, must_fix) {
        (true, 1..) => Some(say!("forge_summary.locked_for_fixes", count = must_fix)),
        (true, 0) if is_moving => Some(say!("forge_summary.locked_and_clear")),
        _ => is_moving.then(|| say!("forge_summary.moving")),
    };
    let by_hand = view
        .manual_command
        .as_ref()
        .map(|command| format!("{}\n{}", say!("forge_line.by_hand"), indent(&inert(command))));
    let head = [
        bold(say!("forge_summary.heading", phase = phase, status = status)),
        say!(
            "forge_summary.counts",
            must_fix = must_fix,
            suggestions = suggestion_count,
            retries = retry_count
        ),
        // The words are made safe before the hint is coloured.
        say!("forge_summary.next", step = "") + &next,
    ];
    let tail = [
        say!("forge_summary.latest"),
        indent(&or_none(lines(latest.map(str::to_owned)))),
        timeline(&view.timeline),
        indent(&say!("forge_summary.cost", cost = cost(view.cost_usd))),
    ];
    lines(head.into_iter().chain(by_hand).chain(tail).chain(closing))
}

fn or_none(text: String) -> String {
    if text.is_empty() { say!("forge_summary.none") } else { text }
}

fn timeline(timeline: &Timeline) -> String {
    let phases = timeline
        .phases
        .iter()
        .map(|time| format!("{} {}ms ({:.0}%)", time.phase, time.duration_ms, time.share * 100.0));
    let body = [
        say!("forge_summary.total", milliseconds = timeline.total_ms),
        hang(&wrapped(&say!("forge_summary.by_phase", phases = or_none(listed(phases)))), 2),
        say!("forge_summary.failures", count = timeline.failures),
        say!("forge_summary.most_retried", phase = or_none(listed(timeline.most_retried))),
        say!("forge_summary.timeouts", count = timeline.timeouts),
    ];
    format!("{}\n{}", say!("forge_summary.timeline"), indent(&lines(body)))
}

pub fn analysis(analysis: &Analysis) -> String {
    let spending = analysis.spending.iter().map(|named| {
        let (spent, step) = (named.spending, named.name.as_deref().unwrap_or_default());
        let cost = total_cost(spent.cost_usd, spent.runs_of_unknown_cost > 0);
        say!(
            "forge_report.step",
            step = step,
            cost = cost,
            time = milliseconds(spent.duration_ms),
            runs = spent.runs
        )
    });
    let proposals = (1..).zip(&analysis.proposals).map(|(number, proposal): (usize, _)| {
        let kind = match proposal.kind {
            ProposalKind::Log => say!("forge_report.log"),
            ProposalKind::Debt => say!("forge_report.debt"),
            ProposalKind::Suggestion => say!("forge_report.suggestion"),
            ProposalKind::Module => say!("forge_report.module"),
        };
        format!("{number}. {}  {}", inert_line(&proposal.task.title), dim(kind))
    });
    let proposed = titled(say!("forge_report.proposals"), proposals);
    parts([
        Some(timeline(&analysis.timeline)),
        titled(say!("forge_report.spending"), spending),
        Some(lines(analysis.remarks.iter().map(|remark| Mark::Plain.before(with_hint(remark))))),
        Some(
            proposed.map_or(say!("forge_report.nothing"), |list| {
                format!("{list}\n\n{}", say!("forge_report.add"))
            }),
        ),
    ])
}
