use maestro_rules::{NamedSpending, Rejections, Spending, Stats};
use maestro_text::inert_line;

use crate::context::Context;
use crate::exit::Result;
use crate::render::style::{dim, lines};
use crate::render::table::Table;
use crate::render::units::{milliseconds, total_cost};

const ROWS_SHOWN: usize = 15;

pub fn run(context: &Context) -> Result {
    context.answer(&context.client()?.stats(context.project()?.id)?, render)
}

fn render(stats: &Stats) -> String {
    if stats.total.runs == 0 {
        return say!("stats_line.no_runs");
    }
    let named = |rows: &[NamedSpending]| -> Vec<(String, Spending)> {
        rows.iter()
            .map(|row| (row.name.clone().unwrap_or_else(|| say!("label.unknown")), row.spending))
            .collect()
    };
    let tasks = stats.by_task.iter().map(|task| (format!("#{} {}", task.id, task.title), task.spending));
    let mut sections = vec![
        totals(stats),
        spending(say!("label.task"), tasks.collect()),
        spending(say!("label.role"), named(&stats.by_role)),
        spending(say!("label.model"), named(&stats.by_model)),
        spending(say!("label.day"), named(&stats.by_day).into_iter().rev().collect()),
    ];
    sections.extend((!stats.rejections.is_empty()).then(|| rejections(&stats.rejections)));
    sections.join("\n\n")
}

fn cost(spending: &Spending) -> String {
    total_cost(spending.cost_usd, spending.runs_of_unknown_cost > 0)
}

fn totals(stats: &Stats) -> String {
    let mut table = Table::default();
    table.fact(say!("label.runs"), Some(stats.total.runs.to_string()));
    table.fact(say!("label.time"), Some(milliseconds(stats.total.duration_ms)));
    table.fact(say!("label.cost"), Some(cost(&stats.total)));
    table.fact(say!("label.landed"), Some(stats.landed.to_string()));
    let first_pass = |rate: f64| format!("{} ({:.0}%)", stats.landed_first_pass, rate * 100.0);
    table.fact(say!("label.first_pass"), stats.first_pass_rate.map(first_pass));
    table.whole()
}

fn spending(heading: String, rows: Vec<(String, Spending)>) -> String {
    let mut table = Table::headed([
        heading,
        say!("label.runs"),
        say!("label.time"),
        say!("label.tokens_in"),
        say!("label.tokens_out"),
        say!("label.cost"),
    ]);
    for (name, spent) in rows.iter().take(ROWS_SHOWN) {
        let tokens =
            |count: u64| if count == 0 { "-".to_owned() } else { indicatif::HumanCount(count).to_string() };
        table.row([
            inert_line(name),
            spent.runs.to_string(),
            milliseconds(spent.duration_ms),
            tokens(spent.input_tokens),
            tokens(spent.output_tokens),
            cost(spent),
        ]);
    }
    let more = rows.len().saturating_sub(ROWS_SHOWN);
    lines([table.fitted()].into_iter().chain((more > 0).then(|| dim(say!("label.more", count = more)))))
}

fn rejections(rows: &[Rejections]) -> String {
    let mut table = Table::headed([say!("label.judge"), say!("label.judged"), say!("label.rejected")]);
    for row in rows {
        table.row([inert_line(&row.by), row.judged.to_string(), row.rejected.to_string()]);
    }
    table.fitted()
}
