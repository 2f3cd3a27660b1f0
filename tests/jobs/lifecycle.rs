use std::fs;
use std::io::Write;
use std::path::Path;

use maestro_agents::{AgentKind, Ending};
use maestro_worker::{JobFailure, JobResult, LocalRunner, Runner};
use rustix::process::{Signal, kill_process};

use crate::rig::{Rig, alive, ended, outcome, passed, wait_for};

#[test]
fn a_command_reports_its_status_and_merged_output() {
    let rig = Rig::new();
    let report = rig.run(&rig.command("echo out; echo err >&2; exit 3"));
    assert_eq!(ended(&report), (Ending::Exited(3), "out\nerr\n"));
    assert_eq!(rig.log(), "out\nerr\n");
}

#[test]
fn a_job_starts_once_however_often_it_is_asked() {
    let rig = Rig::new();
    let job = rig.command("echo ran >> runs; until [ -e go ]; do sleep 0.01; done");
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| rig.start(&job)))));
    rig.write(".maestro/worktrees/1/go", "");
    let report = rig.follow();
    passed(&report);
    rig.start(&job);
    rig.stop();
    assert_eq!(rig.follow(), report);
    assert_eq!(fs::read_to_string(rig.worktree.join("runs")).unwrap(), "ran\n");
}

#[test]
fn a_folder_whose_worker_never_began_can_be_started() {
    let rig = Rig::new();
    let job = rig.command("echo ran");
    LocalRunner::new("false".into(), Vec::new()).start(&rig.folder, &job).unwrap();
    assert_eq!(rig.follow().result, JobResult::Failed(JobFailure::WorkerLost));
    rig.start(&job);
    assert_eq!(passed(&rig.follow()), "ran\n");
}

#[test]
fn a_job_stopped_before_it_starts_never_runs() {
    let rig = Rig::new();
    rig.stop();
    rig.start(&rig.command("touch ran"));
    assert_eq!(rig.follow().result, JobResult::Failed(JobFailure::StoppedBeforeStart));
    assert!(!rig.worktree.join("ran").exists());
}

#[test]
fn progress_arrives_while_the_job_runs_and_again_for_the_next_follower() {
    let rig = Rig::new();
    rig.start(&rig.command("echo one; until [ -e go ]; do sleep 0.01; done; echo two"));
    passed(&rig.runner.follow(&rig.folder, &mut |_| drop(rig.write(".maestro/worktrees/1/go", ""))));
    let mut samples = 0;
    rig.runner.follow(&rig.folder, &mut |_| samples += 1);
    assert_eq!(samples, 2);
}

#[test]
fn a_dead_worker_is_reported_after_its_processes_are_ended() {
    let (rig, other) = (Rig::new(), Rig::new());
    other.start(&other.command("echo $$ > main; exec sleep 60"));
    rig.start(&rig.command(
        "(perl -MPOSIX -e 'setsid; exec qw(sleep 60)' & echo $! > away); (env -i sleep 60 & echo $! > bare)
         echo $TMPDIR > temp; echo $$ > main; echo $PPID > worker; exec sleep 60",
    ));
    kill_process(rig.pid("worker"), Signal::KILL).unwrap();
    assert_eq!(rig.follow().result, JobResult::Failed(JobFailure::WorkerLost));
    assert_eq!(["main", "away", "bare"].map(|name| alive(rig.pid(name))), [false; 3]);
    assert!(!Path::new(fs::read_to_string(rig.worktree.join("temp")).unwrap().trim()).exists());
    assert!(alive(other.pid("main")));
    other.stop();
    assert_eq!(ended(&other.follow()).0, Ending::Stopped);
}

#[test]
fn a_damaged_outbox_is_never_a_success() {
    let rig = Rig::new();
    passed(&rig.run(&rig.command("echo hello")));
    let path = rig.folder.join("outbox");
    let whole = fs::read_to_string(&path).unwrap();
    let without_first = whole.split_once('\n').unwrap().1;
    for (damaged, expected) in [
        (whole.trim_end(), "record 2 is cut short"),
        (without_first, "record 1 is missing"),
        (&format!("\0\0{whole}"), "record 1: expected value"),
    ] {
        fs::write(&path, damaged).unwrap();
        let result = rig.follow().result;
        let named = matches!(&result, JobResult::Failed(JobFailure::DamagedOutbox { cause }) if cause.starts_with(expected));
        assert!(named, "{result:?}");
    }
}

#[test]
fn damage_under_a_live_worker_ends_the_job() {
    let rig = Rig::new();
    rig.start(&rig.command("echo $$ > main; exec sleep 60"));
    let main = rig.pid("main");
    fs::File::options().append(true).open(rig.folder.join("outbox")).unwrap().write_all(b"junk\n").unwrap();
    assert!(matches!(rig.follow().result, JobResult::Failed(JobFailure::DamagedOutbox { .. })));
    assert!(!alive(main));
}

#[test]
fn a_worker_that_cannot_write_says_so() {
    let rig = Rig::new();
    let limited =
        ["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" worker \"$1\"", env!("CARGO_BIN_EXE_maestro")];
    let runner = LocalRunner::new("/bin/sh".into(), limited.map(Into::into).into());
    runner.start(&rig.folder, &rig.command("head -c 1000000 /dev/zero")).unwrap();
    assert!(matches!(rig.follow().result, JobResult::Failed(JobFailure::CannotRecord { .. })));
}

#[test]
fn a_missing_program_or_interpreter_is_named_with_the_path() {
    let rig = Rig::new();
    let failure =
        |program: &str| rig.run(&rig.agent_job(rig.request(AgentKind::Command, &[program]), "")).result;
    let search_path = "/usr/bin:/bin".to_owned();
    let missing = JobFailure::MissingProgram { program: "absent".into(), search_path: search_path.clone() };
    assert_eq!(failure("absent"), JobResult::Failed(missing));
    let program = rig.write("agent", "#!/usr/bin/env absent\n").display().to_string();
    let missing = JobFailure::MissingInterpreter {
        interpreter: "absent".into(),
        program: program.clone(),
        search_path,
    };
    assert_eq!(failure(&program), JobResult::Failed(missing));
}

#[test]
fn a_command_agent_gets_the_prompt_and_the_model() {
    let rig = Rig::new();
    let mut request = rig.request(AgentKind::Command, &["sh", "-c", "cat; echo $MAESTRO_MODEL"]);
    request.model = Some("small".into());
    let outcome = outcome(rig.run(&rig.agent_job(request, "--do 'it' ")));
    assert_eq!((outcome.answer.as_deref(), outcome.usage.cost_usd), (Ok("--do 'it' small\n"), None));
}

#[test]
fn the_schema_is_in_a_temporary_folder_that_goes_with_the_job() {
    let rig = Rig::new();
    let script = "mkdir -p $TMPDIR/a/b; chmod 500 $TMPDIR/a; echo $TMPDIR; cat $MAESTRO_ANSWER_SCHEMA";
    let mut request = rig.request(AgentKind::Command, &["sh", "-c", script]);
    request.schema = Some("{}".into());
    let answer = outcome(rig.run(&rig.agent_job(request, ""))).answer.unwrap();
    let (temp, schema) = answer.split_once('\n').unwrap();
    assert_eq!((Path::new(temp).exists(), schema), (false, "{}"));
}

#[test]
fn the_daemons_descriptors_are_let_go() {
    let rig = Rig::new();
    let path = rig.write("lock", "");
    let lock = fs::File::open(&path).unwrap();
    lock.lock().unwrap();
    rustix::io::fcntl_setfd(&lock, rustix::io::FdFlags::empty()).unwrap();
    rig.start(&rig.command("echo $$ > main; exec sleep 60"));
    drop(lock);
    let main = rig.pid("main");
    wait_for(|| fs::File::open(&path).unwrap().try_lock().is_ok());
    assert!(alive(main));
    rig.stop();
    rig.follow();
}
