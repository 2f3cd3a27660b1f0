//! Every command and route, and the daemon itself, as a project's tasks grow in number.

use crate::maestro::Maestro;
use crate::site::Site;
use crate::timing::{Figures, columns, show};
use crate::{daemon, operations};

pub fn measure() {
    let mut tables = ["Commands", "Routes", "The daemon"].map(|title| (title, Vec::new()));
    for (tasks, files) in [(10, 200), (1000, 200), (10_000, 200), (10_000, 20_000)] {
        for ((_, table), figures) in tables.iter_mut().zip(at_size(tasks, files)) {
            table.push((format!("{tasks} tasks, {files} files"), figures));
        }
    }
    tables.into_iter().for_each(|(title, table)| columns(title, table));
}

/// One task awaits approval, and the rest wait to be started: unfinished tasks cost more than finished ones.
fn at_size(tasks: usize, files: usize) -> [Figures; 3] {
    let site = Site::new(files);
    let maestro = Maestro::new(&site, ":", "autonomy = \"manual\"\nverify = \"true\"\nmax_retries = 0\n");
    let import = maestro.import_held(tasks);
    maestro.run(&["start", "1"]);
    maestro.run(&["wait", "1"]);
    let [mut commands, routes] = operations::measure(&maestro);
    commands.push(("`import`, of them all".to_owned(), show(import)));
    [commands, routes, daemon::measure(&maestro)]
}
