use std::time::{Duration, Instant};

use maestro_agents::{AgentKind, Ending};
use maestro_rules::FailureKind;
use maestro_worker::Job;
use rustix::process::{Signal, kill_process};

use crate::rig::{Rig, alive, ended, outcome, passed, wait_for};

/// Leaves one process that ignores TERM and one in its own session, both holding the job's pipes.
const BROOD: &str = "sh -c 'trap \"\" TERM INT; echo $$ > deaf; exec sleep 60' &
    (perl -MPOSIX -e 'setsid; open F, q(>away); print F $$; close F; exec qw(sleep 60)' &)
    until [ -s deaf ] && [ -s away ]; do sleep 0.01; done";

fn brood_survives(rig: &Rig) -> bool {
    alive(rig.pid("deaf")) || alive(rig.pid("away"))
}

#[test]
fn a_normal_exit_ends_the_whole_tree() {
    let rig = Rig::new();
    let report = rig.run(&rig.agent(&format!("{BROOD}; printf done"), ""));
    assert_eq!(outcome(report).answer.unwrap(), "done");
    assert!(!brood_survives(&rig));
}

#[test]
fn a_timeout_ends_the_whole_tree() {
    let rig = Rig::new();
    let job =
        Job { timeout: Duration::from_secs(2), ..rig.command(&format!("{BROOD}; trap '' TERM; sleep 60")) };
    assert_eq!(ended(&rig.run(&job)).0, Ending::TimedOut);
    assert!(!brood_survives(&rig));
}

#[test]
fn a_stop_interrupts_an_agent_and_then_ends_the_whole_tree() {
    let rig = Rig::new();
    let script =
        format!("{BROOD}; trap 'sleep 0.2; echo interrupted >&2; exit' INT; echo $$ > main; sleep 60 & wait");
    rig.start(&rig.agent(&script, ""));
    rig.pid("main");
    rig.stop();
    rig.stop();
    assert_eq!(outcome(rig.follow()).answer.unwrap_err().kind, FailureKind::Stopped);
    assert_eq!(rig.log(), "interrupted\n");
    assert!(!brood_survives(&rig));
}

#[test]
fn an_agent_that_answers_and_hangs_is_not_waited_for() {
    let rig = Rig::new();
    let result = r#"{"type":"result","subtype":"success","is_error":false,"result":"done","session_id":"s"}"#;
    let script = format!("echo '{result}'; exec sleep 60");
    let report = rig.run(&rig.agent_job(rig.request(AgentKind::Claude, &["sh", "-c", &script]), "hello"));
    assert!(report.duration < Duration::from_secs(30));
    assert_eq!(outcome(report).answer.unwrap(), "done");
}

#[test]
fn time_spent_suspended_does_not_count() {
    let rig = Rig::new();
    let script = "echo $PPID > worker; until [ -e go ]; do sleep 0.01; done; sleep 0.1";
    let job = Job { timeout: Duration::from_secs(2), ..rig.command(script) };
    rig.start(&job);
    let (worker, since) = (rig.pid("worker"), Instant::now());
    kill_process(worker, Signal::STOP).unwrap();
    wait_for(|| since.elapsed() > job.timeout);
    kill_process(worker, Signal::CONT).unwrap();
    rig.write(".maestro/worktrees/1/go", "");
    passed(&rig.follow());
}

#[test]
fn a_large_prompt_reaches_an_agent_that_writes_first_and_does_not_block_one_that_never_reads() {
    let rig = Rig::new();
    let prompt = "-x 'é' \"$y\"\n".repeat(180_000);
    let report = rig.run(&rig.agent("yes | head -c 300000; yes | head -c 300000 >&2; cat > prompt", &prompt));
    assert!(outcome(report).answer.is_ok());
    assert!(std::fs::read_to_string(rig.worktree.join("prompt")).unwrap() == prompt);
    assert_eq!(outcome(rig.run(&rig.agent("echo done", &prompt))).answer.unwrap(), "done\n");
}
