//! Times each git step of a task's life: `cargo run --release -p maestro-git --example task_life FILES`.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use maestro_git::{Git, Merge, Options, Position};

const TASKS: usize = 15;
const WIDE: usize = 5000;

fn main() -> Result<(), Box<dyn Error>> {
    let files: usize = env::args().nth(1).ok_or("give the number of files")?.parse()?;
    let folder = tempfile::tempdir()?;
    let (root, settings) = (folder.path().join("project"), folder.path().join("gitconfig"));
    fs::write(&settings, "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")?;
    let isolated = [("GIT_CONFIG_GLOBAL", settings.as_os_str()), ("GIT_CONFIG_NOSYSTEM", "1".as_ref())];
    for file in 0..files {
        let parent = root.join(format!("src/{}", file / 100));
        fs::create_dir_all(&parent)?;
        fs::write(parent.join(format!("{file}.txt")), format!("line of {file:07}\n").repeat(256))?;
    }
    let commit =
        "git init -qb main; git add .; git commit -qm start; git repack -qad; sleep 1; git status -s";
    if !Command::new("sh").args(["-ec", commit]).envs(isolated).current_dir(&root).status()?.success() {
        return Err("the repository could not be made".into());
    }

    let options =
        Options { target: "main".into(), installation: "bench".into(), signing_timeout: Duration::ZERO };
    let repository = Git::find(isolated)?.open(&root, options)?;
    let [slot, landing] = ["task", "landing"].map(|name| repository.slot(folder.path().join(name)));
    let (mut times, mut clock) = (BTreeMap::<_, Vec<_>>::new(), Instant::now());
    let mut lap = |step: &'static str| {
        times.entry(step).or_default().push(clock.elapsed());
        clock = Instant::now();
    };
    for task in 0..TASKS {
        let (branch, tip) = (format!("task/{task}"), repository.target_tip()?);
        slot.acquire(Position::Branch { name: &branch, start: &tip }, true)?;
        lap("1 acquire");
        fs::write(slot.folder().join(format!("new-{task}.txt")), "new\n")?;
        let head = slot.commit_all("work")?.head;
        lap("2 commit");
        repository.diff(&tip, &head)?.inspect(0, |summary, _| Ok(summary))?;
        lap("3 diff");
        slot.release()?;
        lap("4 release");
        let Merge::Merged { commit, .. } = repository.merge(&tip, &head, "land")? else {
            return Err("conflict".into());
        };
        lap("5 merge");
        landing.acquire(Position::Detached(&commit), true)?;
        lap("6 check out the merge");
        repository.advance(&tip, &commit, &[(branch, head)])?;
        lap("7 advance");
    }
    for (step, mut times) in times {
        let first = times[0];
        times.sort();
        println!("{step:24} first {first:>9.1?}   median {:>9.1?}", times[TASKS / 2]);
    }

    let tip = repository.target_tip()?;
    slot.acquire(Position::Branch { name: "wide", start: &tip }, true)?;
    for file in 0..WIDE {
        fs::write(slot.folder().join(format!("wide-{file}.txt")), format!("line of {file}\n").repeat(50))?;
    }
    let head = slot.commit_all("wide")?.head;
    let started = Instant::now();
    let changed = repository.diff(&tip, &head)?.summary()?.files.len();
    println!("summary of {changed} changed files {:.1?}", started.elapsed());
    Ok(())
}
