//! Finds a job's processes, and no others.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpid, kill_process};

/// Names the job's folder in the environment of all its processes.
pub(crate) const MARKER: &str = "MAESTRO_JOB";
/// A process in an uninterruptible wait survives even KILL, and is not waited for any longer.
pub(crate) const KILL_PATIENCE: Duration = Duration::from_secs(5);
const RESCAN: Duration = Duration::from_millis(5);

struct Process {
    pid: i32,
    parent: i32,
    /// The leader of its session on Linux, and of its process group elsewhere.
    leader: i32,
    dead: bool,
    marked: bool,
}

/// Signals all that descends from this process.
pub(crate) fn signal_descendants(signal: Signal) {
    let me = getpid().as_raw_pid();
    let mut members = HashSet::from([me]);
    add_relatives(&mut members, &process_table(None));
    members.remove(&me);
    signal_all(&members, signal);
}

/// Kills what is left of a job when no ancestor holds its processes together.
pub(crate) fn kill_marked(folder: &Path) {
    let marker = format!("{MARKER}={}", folder.display());
    let give_up = Instant::now() + KILL_PATIENCE;
    let mut members = HashSet::new();
    loop {
        let mut table = process_table(Some(&marker));
        table.retain(|process| !process.dead);
        members = table.iter().filter(|p| p.marked || members.contains(&p.pid)).map(|p| p.pid).collect();
        // One that cleared its environment and lost its parent is still in the session of one that did not.
        let leaders: Vec<i32> = table.iter().filter(|p| p.marked).map(|p| p.leader).collect();
        let abandoned = |leader: &i32| *leader > 1 && table.iter().all(|p| p.pid != *leader);
        let leaders: Vec<i32> = leaders.into_iter().filter(abandoned).collect();
        members.extend(table.iter().filter(|p| leaders.contains(&p.leader)).map(|p| p.pid));
        add_relatives(&mut members, &table);
        members.remove(&getpid().as_raw_pid());
        if members.is_empty() || Instant::now() > give_up {
            return;
        }
        signal_all(&members, Signal::KILL);
        // They are not our children, so no event says that they are gone.
        std::thread::sleep(RESCAN);
    }
}

/// Adds the members' descendants, and those in a session that a member leads.
fn add_relatives(members: &mut HashSet<i32>, table: &[Process]) {
    loop {
        let before = members.len();
        for process in table {
            if members.contains(&process.parent) || members.contains(&process.leader) {
                members.insert(process.pid);
            }
        }
        if members.len() == before {
            return;
        }
    }
}

fn signal_all(members: &HashSet<i32>, signal: Signal) {
    for pid in members.iter().copied().filter_map(Pid::from_raw) {
        // It may have ended by itself since the scan.
        let _ = kill_process(pid, signal);
    }
}

fn process_table(marker: Option<&str>) -> Vec<Process> {
    if cfg!(target_os = "linux") {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| from_proc(entry.file_name().to_str()?.parse().ok()?, marker)).collect()
    } else {
        let ps = Command::new("/bin/ps").args(["-axEww", "-o", "pid=,ppid=,pgid=,stat=,command="]).output();
        let listing = ps.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&listing).lines().filter_map(|line| from_ps(line, marker)).collect()
    }
}

fn from_proc(pid: i32, marker: Option<&str>) -> Option<Process> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name comes first, in brackets, and may hold anything.
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let dead = fields.next()? == "Z";
    let (parent, leader) = (fields.next()?.parse().ok()?, fields.nth(1)?.parse().ok()?);
    let marked = marker.is_some_and(|marker| {
        let env = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        env.split(|&byte| byte == 0).any(|entry| entry == marker.as_bytes())
    });
    Some(Process { pid, parent, leader, dead, marked })
}

fn from_ps(line: &str, marker: Option<&str>) -> Option<Process> {
    let mut fields = line.split_whitespace();
    let mut number = || fields.next()?.parse().ok();
    let (pid, parent, leader) = (number()?, number()?, number()?);
    let marked = marker.is_some_and(|marker| format!("{line} ").contains(&format!(" {marker} ")));
    Some(Process { pid, parent, leader, dead: fields.next()?.starts_with('Z'), marked })
}
