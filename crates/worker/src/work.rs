//! The worker process. Its stdin is the job's lock and its stdout the wake FIFO; the job inherits neither.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use maestro_agents::{Ending, Env, Event, Exchange, Request, converse, launch};
use maestro_sandbox::LentLogin;
use rustix::fs::OFlags;
use rustix::process::{Pid, Signal};

use crate::folder::{Folder, make_fifo};
use crate::recorder::Recorder;
use crate::redact::Redactor;
use crate::supervisor::{Notice, Supervisor, reap};
use crate::{Job, JobFailure, JobResult, Report, Work, outbox, program, tree};

/// Once the job's processes are gone, only one outside it can keep their pipes open.
const DRAIN_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct SharedRecorder(Arc<Mutex<Recorder>>);

impl SharedRecorder {
    fn lock(&self) -> MutexGuard<'_, Recorder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Does the job in `folder`, in a process that a [`LocalRunner`](crate::LocalRunner) started.
///
/// It takes over the process, and must be called before anything opens a file or starts a thread.
pub fn work(folder: &Path) -> ExitCode {
    let Ok(folder) = Folder::open(folder) else { return ExitCode::FAILURE };
    match detach().and_then(|()| do_job(&folder)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = folder.leave_fault(&error);
            ExitCode::FAILURE
        }
    }
}

/// Lets go of all that came from the parent: its session, its descriptors and the signals it ignores.
///
/// It must be called before anything opens a file or starts a thread.
pub fn detach() -> io::Result<()> {
    rustix::process::setsid()?;
    std::env::set_current_dir("/")?;
    let names = fs::read_dir("/dev/fd")?.flatten().map(|entry| entry.file_name());
    let inherited: Vec<i32> =
        names.filter_map(|name| name.to_str()?.parse().ok()).filter(|&fd| fd > 2).collect();
    // SAFETY: nothing in this process owns a descriptor above 2 yet, and no handler is installed.
    #[allow(unsafe_code)]
    unsafe {
        for fd in inherited {
            libc::close(fd);
        }
        for signal in [libc::SIGCHLD, libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    Ok(())
}

fn do_job(folder: &Folder) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    // In this order, so that a request to stop is either heard or found, and an outbox implies a listener.
    let control = make_fifo(&folder.control(), OFlags::empty())?;
    let job: Job = serde_json::from_slice(&fs::read(folder.job())?)?;
    fs::remove_file(folder.job())?;
    let outbox = outbox::Writer::create(&folder.outbox())?;

    let agent_env = match &job.work {
        Work::Agent { request, .. } => Some(&request.agent.env),
        Work::Command(_) => None,
    };
    let redactor = Redactor::new(job.env.iter().chain(agent_env.into_iter().flatten()));
    let recorder = SharedRecorder(Arc::new(Mutex::new(Recorder::new(folder.path(), outbox, redactor))));
    let report = run(job, folder, control, &recorder).unwrap_or_else(Report::from);
    folder.remove_temp();
    recorder.lock().finish(report)
}

fn run(
    mut job: Job,
    folder: &Folder,
    mut control: File,
    recorder: &SharedRecorder,
) -> Result<Report, JobFailure> {
    if folder.stop().exists() {
        return Err(JobFailure::StoppedBeforeStart);
    }
    let schema_file = furnish(&mut job, folder).map_err(cannot_start)?;
    let login = job.sandbox.as_ref().and_then(|policy| policy.login.clone());
    // An agent that finds no login says so itself.
    let reconcile_login = || drop(login.as_ref().map(LentLogin::reconcile));
    reconcile_login();
    let (output, output_end) = io::pipe().map_err(cannot_start)?;
    let mut child = spawn(&job, schema_file.as_deref(), output_end)?;

    let (notices, received) = mpsc::channel();
    let main = Pid::from_child(&child);
    let (reaper, listener) = (notices.clone(), notices.clone());
    thread::spawn(move || reap(main, &reaper));
    // The FIFO stays open after the first request, because a closed one means a dead worker.
    thread::spawn(
        move || while control.read_exact(&mut [0]).is_ok() && listener.send(Notice::Stop).is_ok() {},
    );
    let exchange = match job.work {
        Work::Agent { request, prompt } => {
            Some(talk(request, job.env, prompt, &mut child, recorder, &notices))
        }
        Work::Command(_) => None,
    };
    let drained = drain(output, recorder.clone(), exchange.is_none());

    // Claude Code reports its cost only when interrupted.
    let polite = if exchange.is_some() { Signal::INT } else { Signal::TERM };
    let (ending, duration) = Supervisor::new(main, received, job.timeout).run(polite, || {
        recorder.lock().send_waiting();
        reconcile_login();
    });
    reconcile_login();
    if cfg!(not(target_os = "linux")) {
        // Only Linux hands orphans to the worker.
        tree::kill_marked(folder.path());
    }

    let _ = drained.recv_timeout(DRAIN_PATIENCE);
    let exchange = exchange.map(|exchange| exchange.recv_timeout(DRAIN_PATIENCE).unwrap_or_default());
    let recorder = recorder.lock();
    let worth_searching = exchange.is_some() || ending != Ending::Exited(0);
    let denials = job.sandbox.filter(|_| worth_searching).map(|policy| policy.denials(&recorder.log_text()));
    let result = match exchange {
        Some(exchange) => {
            let mut outcome = exchange.conclude(ending, &recorder.tail());
            recorder.mask(&mut outcome);
            JobResult::Agent(outcome)
        }
        None => JobResult::Command { ending, tail: recorder.tail() },
    };
    Ok(Report { result, duration, denials: denials.unwrap_or_default(), log_fault: None })
}

/// Gives the job its temporary folder and its variables. Returns the file with the answer's schema, if any.
fn furnish(job: &mut Job, folder: &Folder) -> io::Result<Option<PathBuf>> {
    let temp = folder.make_temp(job.env.get("TMPDIR").map(String::as_str))?;
    let mut set = |name: &str, path: &Path| job.env.insert(name.to_owned(), path.display().to_string());
    set("TMPDIR", &temp);
    set("PWD", &job.directory);
    set(tree::MARKER, folder.path());
    let mut schema_file = None;
    if let Work::Agent { request, .. } = &job.work
        && let Some(schema) = &request.schema
    {
        let file = schema_file.insert(temp.join("answer-schema.json"));
        fs::write(&file, schema)?;
        set("MAESTRO_ANSWER_SCHEMA", file);
    }
    if let Work::Agent { request, .. } = &job.work {
        request.agent.furnish(&temp, &mut job.env)?;
    }
    if let Some(policy) = &mut job.sandbox {
        let variables = policy.furnish(&temp)?;
        job.env.extend(variables.clone());
        if let Work::Agent { request, .. } = &mut job.work {
            request.agent.env.extend(variables);
        }
    }
    Ok(schema_file)
}

fn spawn(job: &Job, schema_file: Option<&Path>, output: io::PipeWriter) -> Result<Child, JobFailure> {
    let failed =
        |path: &Path, error| JobFailure::CannotStart { cause: format!("{}: {error}", path.display()) };
    fs::metadata(&job.directory).map_err(|error| failed(&job.directory, error))?;
    let command_for = |program: &Path| {
        let mut command = match &job.sandbox {
            Some(policy) => maestro_sandbox::confined(policy, program).map_err(JobFailure::NoSandbox)?,
            None => Command::new(program),
        };
        // In its own group, so that a `kill 0` in the job spares the worker.
        command.env_clear().envs(&job.env).current_dir(&job.directory).process_group(0);
        Ok(command)
    };
    let mut command;
    match &job.work {
        Work::Command(script) => {
            command = command_for(Path::new("/bin/sh"))?;
            command
                .args(["-c", script])
                .stdin(Stdio::null())
                .stdout(output.try_clone().map_err(cannot_start)?);
        }
        Work::Agent { request, .. } => {
            let launch = launch(request, schema_file, &job.env);
            let search_path = launch.env.get("PATH").or(job.env.get("PATH")).map_or("", String::as_str);
            let name = launch.argv.first().map_or("", String::as_str);
            command = command_for(&program::locate(name, search_path, &job.directory)?)?;
            command
                .args(launch.argv.iter().skip(1))
                .envs(&launch.env)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped());
        }
    }
    command.stderr(output).spawn().map_err(|error| failed(command.get_program().as_ref(), error))
}

fn cannot_start(error: io::Error) -> JobFailure {
    JobFailure::CannotStart { cause: error.to_string() }
}

/// Converses with the agent on a thread.
fn talk(
    request: Box<Request>,
    env: Env,
    prompt: String,
    child: &mut Child,
    recorder: &SharedRecorder,
    notices: &Sender<Notice>,
) -> Receiver<Exchange> {
    let (done, exchange) = mpsc::channel();
    let (recorder, notices) = (recorder.clone(), notices.clone());
    let on_event = move |event| match event {
        Event::Activity(activity) => recorder.lock().activity(activity),
        Event::Conversation(id) => recorder.lock().conversation(id),
        Event::Answered => drop(notices.send(Notice::Answered)),
        Event::OverLimit => drop(notices.send(Notice::Stop)),
    };
    if let (Some(stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) {
        thread::spawn(move || done.send(converse(&request, &env, &prompt, stdin, stdout, on_event)).is_ok());
    }
    exchange
}

/// Records `output` on a thread. The returned channel closes at its end.
fn drain(mut output: io::PipeReader, recorder: SharedRecorder, is_activity: bool) -> Receiver<()> {
    let (done, drained) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            let mut recorder = recorder.lock();
            recorder.output(&buffer[..length]);
            if is_activity {
                recorder.sample_output();
            }
        }
        recorder.lock().output(&[]);
        drop(done);
    });
    drained
}
