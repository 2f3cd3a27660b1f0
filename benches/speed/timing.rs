//! Taking times, and printing them.

use std::time::{Duration, Instant};

/// Each with its name.
pub type Figures = Vec<(String, String)>;

pub fn time(work: impl FnOnce()) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn median_of(runs: usize, mut work: impl FnMut()) -> Duration {
    median((0..runs).map(|_| time(&mut work)).collect())
}

pub fn show(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1000.0),
    }
}

/// Prints a Markdown table, whose first row is its head.
pub fn table(title: &str, rows: &[Vec<String>]) {
    println!("\n## {title}\n");
    for (at, row) in rows.iter().enumerate() {
        println!("| {} |", row.join(" | "));
        if at == 0 {
            println!("|{}", " --- |".repeat(row.len()));
        }
    }
}

/// Prints the same figures under each heading, side by side.
pub fn columns(title: &str, columns: Vec<(String, Figures)>) {
    let mut rows = vec![vec![String::new()]];
    rows.extend(columns[0].1.iter().map(|(name, _)| vec![name.clone()]));
    for (heading, figures) in columns {
        rows[0].push(heading);
        rows[1..].iter_mut().zip(figures).for_each(|(row, (_, figure))| row.push(figure));
    }
    table(title, &rows);
}
