//! Every command and route, and the daemon itself, as a project's tasks grow in number.

use std::fs;
use std::time::Duration;

use crate::maestro::Maestro;
use crate::site::Site;
use crate::timing::{median, median_of, show, table, time};

const RUNS: usize = 9;
const IDLE: Duration = Duration::from_secs(5);
const COMMANDS: &[&[&str]] = &[
    &[],
    &["list"],
    &["list", "--json"],
    &["show", "1"],
    &["diff", "1"],
    &["logs", "1"],
    &["export", "1"],
    &["events"],
    &["stats"],
    &["wait"],
    &["config", "get", "verify"],
    &["doctor"],
    &["gc", "--dry-run"],
];
const ROUTES: &[&str] = &[
    "tasks",
    "tasks/1",
    "tasks/1/diff",
    "tasks/1/patch",
    "projects/1",
    "projects/1/stats",
    "events?tail=100&follow=false",
];

type Figures = Vec<(String, String)>;

pub fn measure() {
    let sizes = [(10, 200), (1000, 200), (10_000, 200), (10_000, 20_000)];
    let columns =
        sizes.map(|(tasks, files)| (format!("{tasks} tasks, {files} files"), at_size(tasks, files)));
    let mut rows = vec![vec![String::new()]];
    rows.extend(columns[0].1.iter().map(|(name, _)| vec![name.clone()]));
    for (size, figures) in columns {
        rows[0].push(size);
        rows[1..].iter_mut().zip(figures).for_each(|(row, (_, figure))| row.push(figure));
    }
    table("Scale", &rows);
}

/// One task awaits approval, and the rest wait to be started: unfinished tasks cost more than finished ones.
fn at_size(tasks: usize, files: usize) -> Figures {
    let site = Site::new(files);
    let maestro = Maestro::new(&site, ":", "autonomy = \"manual\"\nverify = \"true\"\n");
    let list: String = (0..tasks)
        .map(|task| format!("- [ ] Make part {task} of the product do what its users expect\n"))
        .collect();
    let list = site.write("backlog.md", &list);
    let mut times = vec![(
        "`maestro import`".to_owned(),
        time(|| drop(maestro.run(&["import", list.to_str().unwrap()]))),
    )];
    maestro.run(&["start", "1"]);
    maestro.run(&["wait", "1"]);

    for command in COMMANDS {
        times.push((
            format!("`{}`", [&["maestro"], *command].concat().join(" ")),
            median_of(RUNS, || drop(maestro.run(command))),
        ));
    }
    let mut ids = Vec::new();
    times.push(("`maestro add`".to_owned(), median_of(RUNS, || ids.push(maestro.add(&[])))));
    for command in [&["edit", "--priority", "0"][..], &["pause"], &["resume"], &["cancel"]] {
        let each = ids.iter().map(|id| time(|| drop(maestro.run(&[command, &[id]].concat()))));
        times.push((format!("`maestro {}`", command[0]), median(each.collect())));
    }
    for route in ROUTES {
        let get = getter(&maestro, route);
        times.push((format!("`GET /api/{route}`"), median_of(RUNS, get)));
    }
    let after_listing = memory(&maestro);
    let restart = || {
        maestro.run(&["daemon", "stop"]);
        time(|| drop(maestro.run(&["daemon", "start"])))
    };
    times.push(("daemon start".to_owned(), median((0..RUNS).map(|_| restart()).collect())));
    let recover = || {
        site.run("kill", &["-9", &maestro.daemon().pid.to_string()], &[0]);
        time(|| drop(maestro.run(&["show", "1"])))
    };
    times.push((
        "`maestro show 1` after `kill -9`".to_owned(),
        median((0..RUNS).map(|_| recover()).collect()),
    ));

    let mut figures: Figures = times.into_iter().map(|(name, taken)| (name, show(taken))).collect();
    figures.push(("daemon memory, idle".to_owned(), memory(&maestro)));
    figures.push(("daemon memory, after all of the above".to_owned(), after_listing));
    figures.push(("idle daemon, share of a core".to_owned(), idle_share(&maestro)));
    figures
}

fn getter(maestro: &Maestro<'_>, route: &str) -> impl FnMut() + use<> {
    let daemon = maestro.daemon();
    let (url, token) =
        (format!("{}/api/{route}", daemon.url), fs::read_to_string(daemon.token_file).unwrap());
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    move || {
        let response = agent.get(&url).header("Authorization", format!("Bearer {token}")).call().unwrap();
        assert!(std::io::copy(&mut response.into_body().into_reader(), &mut std::io::sink()).unwrap() > 0);
    }
}

fn memory(maestro: &Maestro<'_>) -> String {
    let kib = maestro.site.run("ps", &["-o", "rss=", "-p", &maestro.daemon().pid.to_string()], &[0]);
    format!("{:.1} MiB", kib.trim().parse::<f64>().unwrap() / 1024.0)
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
