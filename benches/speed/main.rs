//! Times the release binary through its public interfaces, with its defaults, beside plain git and a peer.
//!
//! `cargo bench` runs every part, and `cargo bench -- small scale` only those named. Agents are stand-ins in `sh`,
//! so that only the orchestrator is timed.

#![allow(clippy::unwrap_used)]

mod api;
mod backlog;
mod board;
mod daemon;
mod forge;
mod maestro;
mod one_task;
mod operations;
mod scale;
mod site;
mod sloop;
mod timing;

const PARTS: [(&str, fn()); 9] = [
    ("small", || backlog::compare(&backlog::SMALL)),
    ("slow", || backlog::compare(&backlog::SLOW_SUITE)),
    ("large", || backlog::compare(&backlog::LARGE)),
    ("own", || backlog::compare(&backlog::OWN)),
    ("own-tests", || backlog::compare(&backlog::OWN_TESTS)),
    ("one-task", one_task::measure),
    ("scale", scale::measure),
    ("forge", forge::measure),
    ("board", board::measure),
];

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if let Some(unknown) = named.iter().find(|name| PARTS.iter().all(|(part, _)| part != name)) {
        eprintln!("There is no part `{unknown}`. The parts are {:?}.", PARTS.map(|(name, _)| name));
        std::process::exit(2);
    }
    for (_, measure) in
        PARTS.iter().filter(|(part, _)| named.is_empty() || named.iter().any(|name| name == part))
    {
        measure();
    }
}
