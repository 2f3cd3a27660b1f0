//! Adding up a project's runs and judgements, each in one pass.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maestro_rules::{NamedSpending, ProjectId, Rejections, Spending, Stats, TaskId, TaskSpending, Timestamp};
use rusqlite::{Connection, Row, params};

/// The judges that are neither a gate nor a review. Landing judges the merged tree.
pub(crate) const PERSON: &str = "person";
pub(crate) const LANDING: &str = "landing";

pub(crate) fn gather(
    connection: &Connection,
    project: ProjectId,
    utc_offset: i32,
) -> rusqlite::Result<Stats> {
    let snapshot = connection.unchecked_transaction()?;
    let mut stats = spending(&snapshot, project, utc_offset)?;
    add_judgements(&snapshot, project, &mut stats)?;
    Ok(stats)
}

/// A run counts once it has ended, as only then is anything known of its cost.
fn spending(connection: &Connection, project: ProjectId, utc_offset: i32) -> rusqlite::Result<Stats> {
    let mut statement = connection.prepare_cached(
        "SELECT started_at, ended_at, input_tokens, output_tokens, cost_usd,
                task, kind, model, date(ended_at / 1000 + ?2, 'unixepoch')
         FROM runs WHERE project = ?1 AND ended_at IS NOT NULL",
    )?;
    let mut rows = statement.query(params![project.0, utc_offset])?;
    let (mut total, mut tasks) = (Spending::default(), BTreeMap::<u32, Spending>::new());
    let mut named: [BTreeMap<Option<String>, Spending>; 3] = Default::default();
    while let Some(row) = rows.next()? {
        let run = one_run(row)?;
        add(&mut total, run);
        add(tasks.entry(row.get(5)?).or_default(), run);
        for (sums, column) in named.iter_mut().zip(6..) {
            add(sums.entry(row.get(column)?).or_default(), run);
        }
    }
    let [mut by_role, mut by_model, by_day] = named.map(|sums| {
        sums.into_iter().map(|(name, spending)| NamedSpending { name, spending }).collect::<Vec<_>>()
    });
    let mut title = connection.prepare_cached("SELECT title FROM tasks WHERE id = ?")?;
    let mut by_task = Vec::with_capacity(tasks.len());
    for (id, spending) in tasks {
        by_task.push(TaskSpending {
            id: TaskId(id),
            title: title.query_row([id], |row| row.get(0))?,
            spending,
        });
    }
    dearest_first(&mut by_task, |task| task.spending);
    dearest_first(&mut by_role, |role| role.spending);
    dearest_first(&mut by_model, |model| model.spending);
    Ok(Stats { total, by_task, by_role, by_model, by_day, ..Stats::default() })
}

fn one_run(row: &Row) -> rusqlite::Result<Spending> {
    let cost_usd: Option<f64> = row.get(4)?;
    Ok(Spending {
        runs: 1,
        duration_ms: Timestamp(row.get(1)?).since(Timestamp(row.get(0)?)).as_millis() as u64,
        input_tokens: row.get(2)?,
        output_tokens: row.get(3)?,
        cost_usd,
        runs_of_unknown_cost: cost_usd.is_none().into(),
    })
}

fn add(sum: &mut Spending, more: Spending) {
    sum.runs += more.runs;
    sum.duration_ms = sum.duration_ms.saturating_add(more.duration_ms);
    sum.input_tokens = sum.input_tokens.saturating_add(more.input_tokens);
    sum.output_tokens = sum.output_tokens.saturating_add(more.output_tokens);
    sum.cost_usd = sum.cost_usd.into_iter().chain(more.cost_usd).reduce(|a, b| a + b);
    sum.runs_of_unknown_cost += more.runs_of_unknown_cost;
}

/// Where costs are equal or unknown, time decides.
fn dearest_first<T>(items: &mut [T], spending: impl Fn(&T) -> Spending) {
    items.sort_by(|a, b| {
        let (a, b) = (spending(a), spending(b));
        let cost = |spending: Spending| spending.cost_usd.unwrap_or(f64::NEG_INFINITY);
        cost(b).total_cmp(&cost(a)).then(b.duration_ms.cmp(&a.duration_ms))
    });
}

fn add_judgements(connection: &Connection, project: ProjectId, stats: &mut Stats) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare_cached("SELECT task, judge, rejected FROM judgements WHERE project = ?")?;
    let mut rows = statement.query([project.0])?;
    let (mut landed, mut sent_back) = (BTreeSet::<u32>::new(), BTreeSet::new());
    let mut judges = BTreeMap::<String, (u32, u32)>::new();
    while let Some(row) = rows.next()? {
        let (task, judge, rejected): (u32, String, bool) = row.try_into()?;
        if rejected {
            sent_back.insert(task);
        } else if judge == LANDING {
            landed.insert(task);
        }
        let counts = judges.entry(judge).or_default();
        *counts = (counts.0 + 1, counts.1 + u32::from(rejected));
    }
    stats.landed = landed.len() as u32;
    stats.landed_first_pass = landed.difference(&sent_back).count() as u32;
    stats.first_pass_rate =
        (stats.landed > 0).then(|| f64::from(stats.landed_first_pass) / f64::from(stats.landed));
    stats.rejections =
        judges.into_iter().map(|(by, (judged, rejected))| Rejections { by, judged, rejected }).collect();
    stats.rejections.sort_by_key(|judge| Reverse(judge.rejected));
    Ok(())
}
