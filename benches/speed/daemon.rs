//! The daemon's own start, recovery, memory and idling.

use std::fs;
use std::time::Duration;

use crate::api::Api;
use crate::maestro::Maestro;
use crate::timing::{Figures, median, show, time};

const RUNS: usize = 9;
const IDLE: Duration = Duration::from_secs(5);

pub fn measure(maestro: &Maestro<'_>) -> Figures {
    let after_everything = memory(maestro);
    let timed = |args: &[&str]| time(|| drop(maestro.run(args)));
    let (stops, starts) =
        (0..RUNS).map(|_| (timed(&["daemon", "stop"]), timed(&["daemon", "start"]))).unzip();
    let recover = |_| {
        maestro.site.run("kill", &["-9", &maestro.daemon().pid.to_string()], &[0]);
        timed(&["show", "1"])
    };
    let recoveries = (0..RUNS).map(recover).collect();
    let (idle, idle_share) = (memory(maestro), idle_share(maestro));
    Api::of(maestro).call("GET /tasks");
    let figures = [
        ("`daemon start`", show(median(starts))),
        ("`daemon stop`", show(median(stops))),
        ("`show` after `kill -9`", show(median(recoveries))),
        ("Memory, idle", idle),
        ("Memory after listing every task", memory(maestro)),
        ("Memory after every command and route", after_everything),
        ("Share of a core, idle", idle_share),
    ];
    figures.map(|(name, figure)| (name.to_owned(), figure)).into()
}

/// All that is resident, and in brackets the part that is the daemon's own and not pages of a file.
fn memory(maestro: &Maestro<'_>) -> String {
    let Ok(status) = fs::read_to_string(format!("/proc/{}/status", maestro.daemon().pid)) else {
        return "needs Linux".to_owned();
    };
    let mib = |name: &str| {
        let kib = status.split_whitespace().skip_while(|word| *word != name).nth(1);
        kib.unwrap().parse::<f64>().unwrap() / 1024.0
    };
    format!("{:.1} MiB ({:.1})", mib("VmRSS:"), mib("RssAnon:"))
}

fn idle_share(maestro: &Maestro<'_>) -> String {
    let Ok(threads) = fs::read_dir(format!("/proc/{}/task", maestro.daemon().pid)) else {
        return "needs Linux".to_owned();
    };
    let files: Vec<_> = threads.map(|thread| thread.unwrap().path().join("schedstat")).collect();
    let nanoseconds = |file| fs::read_to_string(file).ok()?.split(' ').next()?.parse::<u64>().ok();
    let before: Vec<_> = files.iter().map(nanoseconds).collect();
    std::thread::sleep(IDLE);
    let used: u64 =
        files.iter().zip(before).filter_map(|(file, before)| Some(nanoseconds(file)? - before?)).sum();
    format!("{:.3}%", 100.0 * used as f64 / IDLE.as_nanos() as f64)
}
