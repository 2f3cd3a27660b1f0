//! Watches a job's process until it ends or must be ended, and then ends all that it started.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use maestro_agents::Ending;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, wait};

use crate::{awake, tree};

/// How long an agent may linger once it has answered.
const ANSWER_GRACE: Duration = Duration::from_secs(3);
/// How long the job's own process has to wind up when asked. Claude Code needs about 0.2 s.
const STOP_GRACE: Duration = Duration::from_secs(2);
/// How long the processes it left behind have.
const LEFTOVER_GRACE: Duration = Duration::from_millis(500);
const KILL_ROUND: Duration = Duration::from_millis(20);
/// No machine falls asleep sooner, so a shorter job is spared the cost of keeping it awake.
const HOLD_AWAKE_AFTER: Duration = Duration::from_secs(30);
/// A job could freeze itself, so that does not put off its timeout for ever.
const LONGEST_FREEZE: Duration = Duration::from_secs(60 * 60);

pub(crate) enum Notice {
    Stop,
    /// The job's own process was stopped by a signal, or continued.
    Frozen(bool),
    Answered,
    /// The job's own process ended, and says whether it was the last.
    Exited {
        ending: Ending,
        alone: bool,
    },
    AllGone,
}

/// Reaps every child, adopted ones included, until none is left.
pub(crate) fn reap(main: Pid, notices: &Sender<Notice>) {
    loop {
        let notice = match wait(WaitOptions::UNTRACED | WaitOptions::CONTINUED) {
            Ok(Some((pid, status))) if pid == main && (status.stopped() || status.continued()) => {
                Notice::Frozen(status.stopped())
            }
            Ok(Some((pid, status))) if pid == main => {
                let status = ExitStatus::from_raw(status.as_raw());
                let ending =
                    status.signal().map_or(Ending::Exited(status.code().unwrap_or(1)), Ending::Signalled);
                Notice::Exited { ending, alone: matches!(wait(WaitOptions::NOHANG), Err(Errno::CHILD)) }
            }
            Ok(_) | Err(Errno::INTR) => continue,
            Err(_) => Notice::AllGone,
        };
        let last = matches!(notice, Notice::AllGone);
        if notices.send(notice).is_err() || last {
            return;
        }
    }
}

pub(crate) struct Supervisor {
    main: Pid,
    notices: Receiver<Notice>,
    /// Time is counted in steps no longer than this, so a suspension of any length costs at most two.
    step: Duration,
    timeout: Duration,
    last_look: Instant,
    elapsed: Duration,
    exit: Option<Ending>,
    all_gone: bool,
    stop_asked: bool,
    is_frozen: bool,
    frozen_for: Duration,
    answered_at: Option<Duration>,
}

impl Supervisor {
    pub fn new(main: Pid, notices: Receiver<Notice>, timeout: Duration) -> Self {
        Self {
            main,
            notices,
            step: (timeout / 20).clamp(Duration::from_millis(10), Duration::from_secs(1)),
            timeout,
            last_look: Instant::now(),
            elapsed: Duration::ZERO,
            exit: None,
            all_gone: false,
            stop_asked: false,
            is_frozen: false,
            frozen_for: Duration::ZERO,
            answered_at: None,
        }
    }

    /// Returns how the job ended and how long it ran, once none of its processes is left.
    ///
    /// `polite` is the signal that asks it to end. `on_step` is called at least once a second until then.
    pub fn run(mut self, polite: Signal, on_step: impl FnMut()) -> (Ending, Duration) {
        let ending = self.watch(on_step);
        let duration = self.elapsed;
        self.frozen_for = LONGEST_FREEZE;
        if self.exit.is_none() {
            let _ = kill_process_group(self.main, polite).and(kill_process_group(self.main, Signal::CONT));
            self.wait_until(STOP_GRACE, |this| this.exit.is_some());
        }
        if !self.all_gone {
            tree::signal_descendants(Signal::TERM);
            self.wait_until(LEFTOVER_GRACE, |this| this.all_gone);
        }
        let give_up = self.elapsed + tree::KILL_PATIENCE;
        while !self.all_gone && self.elapsed < give_up {
            tree::signal_descendants(Signal::KILL);
            self.wait_until(KILL_ROUND, |this| this.all_gone);
        }
        (ending, duration)
    }

    fn watch(&mut self, mut on_step: impl FnMut()) -> Ending {
        let mut hold = None;
        loop {
            let deadline = self.answered_at.map_or(self.timeout, |at| at + ANSWER_GRACE);
            match self.exit {
                Some(ending) => return ending,
                None if !self.stop_asked && self.elapsed < deadline => self.take_notice(deadline),
                None if self.answered_at.is_some() => return Ending::AfterAnswer,
                None if self.stop_asked => return Ending::Stopped,
                None => return Ending::TimedOut,
            }
            if self.elapsed >= HOLD_AWAKE_AFTER && self.exit.is_none() {
                hold.get_or_insert_with(awake::hold);
            }
            on_step();
        }
    }

    fn wait_until(&mut self, patience: Duration, done: impl Fn(&Self) -> bool) {
        let deadline = self.elapsed + patience;
        while !done(self) && self.elapsed < deadline {
            self.take_notice(deadline);
        }
    }

    fn take_notice(&mut self, deadline: Duration) {
        match self.notices.recv_timeout(self.step.min(deadline - self.elapsed)) {
            Ok(Notice::Stop) => self.stop_asked = true,
            Ok(Notice::Frozen(is_frozen)) => self.is_frozen = is_frozen,
            Ok(Notice::Answered) => self.answered_at = self.answered_at.or(Some(self.elapsed)),
            Ok(Notice::Exited { ending, alone }) => (self.exit, self.all_gone) = (Some(ending), alone),
            Ok(Notice::AllGone) => self.all_gone = true,
            Err(_) => {}
        }
        let now = Instant::now();
        let is_excused = self.is_frozen && self.frozen_for < LONGEST_FREEZE;
        *(if is_excused { &mut self.frozen_for } else { &mut self.elapsed }) +=
            (now - self.last_look).min(self.step * 2);
        self.last_look = now;
    }
}
