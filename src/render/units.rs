//! Times, money and sizes.

use std::time::Duration;

use maestro_rules::DiffStat;

use super::style::{bad, good};

pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        0..10 => format!("{:.1}s", duration.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

pub fn milliseconds(milliseconds: u64) -> String {
    duration(Duration::from_millis(milliseconds))
}

/// Neither an unknown cost nor a small one is shown as nothing.
pub fn cost(usd: Option<f64>) -> String {
    match usd {
        None => say!("label.unknown"),
        Some(usd) if usd > 0.0 && usd < 0.005 => "<$0.01".to_owned(),
        Some(usd) => format!("${usd:.2}"),
    }
}

/// A sum that may lack the runs that reported no cost.
pub fn total_cost(usd: Option<f64>, is_partial: bool) -> String {
    if is_partial && usd.is_some() { say!("label.at_least", cost = cost(usd)) } else { cost(usd) }
}

pub fn bytes(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

pub fn added_and_removed(added: u64, removed: u64) -> String {
    format!("{} {}", good(format_args!("+{added}")), bad(format_args!("-{removed}")))
}

pub fn diff_stat(stat: DiffStat) -> String {
    let files =
        if stat.files == 1 { say!("label.one_file") } else { say!("label.files", count = stat.files) };
    format!("{files} {}", added_and_removed(stat.added, stat.removed))
}

/// The items with commas between.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    maestro_text::inert_line(&items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_free_run_costs_nothing() {
        assert_eq!(
            [None, Some(0.001), Some(0.0), Some(1.239)].map(cost),
            ["unknown", "<$0.01", "$0.00", "$1.24"]
        );
    }
}
