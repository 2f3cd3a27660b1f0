//! The two ways of talking to a running git: all input up front, or question and answer.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Pid, Signal, kill_process_group};

/// The end of stderr is kept, since that is where git says why it stopped.
const STDERR_KEPT: usize = 8 * 1024;

/// Reading gives git's stdout, and meanwhile feeds its stdin and drains its stderr, so no pipe can fill.
pub(crate) struct Running<'a> {
    child: Child,
    input: &'a [u8],
    stderr: Vec<u8>,
    deadline: Instant,
    reaped: bool,
}

impl<'a> Running<'a> {
    pub fn new(child: Child, input: &'a [u8], limit: Duration) -> io::Result<Self> {
        let running =
            Self { child, input, stderr: Vec::new(), deadline: Instant::now() + limit, reaped: false };
        if let Some(stdin) = &running.child.stdin {
            ioctl_fionbio(stdin, true)?;
        }
        Ok(running)
    }

    /// The exit code, if git was not killed, and what it said on stderr.
    pub fn finish(mut self) -> io::Result<(Option<i32>, String)> {
        io::copy(&mut self, &mut io::sink())?;
        let status = self.child.wait()?;
        self.reaped = true;
        Ok((status.code(), String::from_utf8_lossy(&self.stderr).into_owned()))
    }

    /// Waits until one of stdin, stdout and stderr is ready, and says which are.
    fn ready(&self) -> io::Result<[bool; 3]> {
        let Child { stdin, stdout, stderr, .. } = &self.child;
        let pipes = [
            stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            stdout.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
            stderr.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        ];
        let mut open: Vec<_> = pipes.iter().flatten().cloned().collect();
        let left = self.deadline.saturating_duration_since(Instant::now());
        match poll(&mut open, Timespec::try_from(left).ok().as_ref()) {
            Ok(0) => return Err(io::ErrorKind::TimedOut.into()),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready = open.iter().map(|pipe| !pipe.revents().is_empty());
        Ok(pipes.map(|pipe| pipe.is_some() && ready.next() == Some(true)))
    }

    fn feed(&mut self) {
        let Some(stdin) = &mut self.child.stdin else { return };
        self.input = match stdin.write(self.input) {
            Ok(written) => &self.input[written..],
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.input,
            // Git stopped reading, and its exit code says why.
            Err(_) => &[],
        };
        if self.input.is_empty() {
            self.child.stdin = None;
        }
    }

    fn drain(&mut self) -> io::Result<()> {
        let mut chunk = [0; 4096];
        let count = read_or_close(&mut self.child.stderr, &mut chunk)?;
        self.stderr.extend(&chunk[..count]);
        self.stderr.drain(..self.stderr.len().saturating_sub(STDERR_KEPT));
        Ok(())
    }
}

fn read_or_close(pipe: &mut Option<impl Read>, buffer: &mut [u8]) -> io::Result<usize> {
    let count = pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))?;
    if count == 0 {
        *pipe = None;
    }
    Ok(count)
}

impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() && (self.child.stdout.is_some() || self.child.stderr.is_some()) {
            let [stdin, stdout, stderr] = self.ready()?;
            if stdin {
                self.feed();
            }
            if stderr {
                self.drain()?;
            }
            if stdout && let count @ 1.. = read_or_close(&mut self.child.stdout, buffer)? {
                return Ok(count);
            }
        }
        Ok(0)
    }
}

impl Drop for Running<'_> {
    /// Ends an abandoned git and whatever it started. TERM comes first, so that it removes its locks.
    fn drop(&mut self) {
        if self.reaped {
            return;
        }
        let group = Pid::from_child(&self.child);
        let _ = kill_process_group(group, Signal::TERM);
        (self.child.stdin, self.child.stdout) = (None, None);
        self.deadline = Instant::now() + Duration::from_millis(500);
        let _ = io::copy(self, &mut io::sink());
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.child.wait();
    }
}

/// A git that answers line by line. It exits when its stdin closes, so it never outlives us.
pub(crate) struct Session {
    child: Child,
    pipes: Option<(ChildStdin, BufReader<ChildStdout>)>,
    stderr: Option<ChildStderr>,
}

impl Session {
    pub fn new(mut child: Child) -> Self {
        let pipes = child.stdin.take().zip(child.stdout.take().map(BufReader::new));
        Self { stderr: child.stderr.take(), child, pipes }
    }

    /// Drops stderr as it comes, so that a long life of warnings cannot fill the pipe.
    pub fn ignoring_stderr(mut self) -> Self {
        if let Some(mut stderr) = self.stderr.take() {
            thread::spawn(move || io::copy(&mut stderr, &mut io::sink()));
        }
        self
    }

    pub fn ask(&mut self, question: &str) -> io::Result<String> {
        let (stdin, _) = self.pipes.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(format!("{question}\n").as_bytes())?;
        self.hear()
    }

    pub fn hear(&mut self) -> io::Result<String> {
        let (_, stdout) = self.pipes.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut answer = String::new();
        stdout.read_line(&mut answer)?;
        answer.pop().map(|_| answer).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }

    pub fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        self.pipes.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.1.read_exact(buffer)
    }

    /// Ends the session and returns its stderr.
    pub fn complaint(&mut self) -> String {
        self.pipes = None;
        self.stderr.take().and_then(|stderr| io::read_to_string(stderr).ok()).unwrap_or_default()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.pipes = None;
        let _ = self.child.wait();
    }
}
