//! Turns what a job says into its log and its outbox, in bounded memory and disk.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use maestro_agents::{Activity, Outcome};

use crate::outbox::{self, Entry};
use crate::redact::Redactor;
use crate::{Progress, Report, log};

const TAIL_BYTES: usize = 8 * 1024;
const SAMPLE_BYTES: usize = 400;
/// So many samples go out as they come. After that they are spaced, ever wider in a job that never quietens.
const FIRST_SAMPLES: u32 = 50;
const SPACING: Duration = Duration::from_millis(100);
const SAMPLES_PER_DOUBLING: u32 = 1000;

pub(crate) struct Recorder {
    outbox: outbox::Writer,
    log: log::Writer,
    log_fault: Option<String>,
    redactor: Redactor,
    tail: Vec<u8>,
    conversation: Option<String>,
    samples: u32,
    next_sample: Instant,
    /// The latest activity, while it is too soon to send it.
    waiting: Option<Activity>,
}

impl Recorder {
    pub fn new(folder: &Path, outbox: outbox::Writer, redactor: Redactor) -> Self {
        Self {
            outbox,
            log: log::Writer::new(folder),
            log_fault: None,
            redactor,
            tail: Vec::new(),
            conversation: None,
            samples: 0,
            next_sample: Instant::now(),
            waiting: None,
        }
    }

    /// A chunk of a command's output or of an agent's stderr. An empty one is the end.
    pub fn output(&mut self, chunk: &[u8]) {
        let bytes = self.redactor.pass(chunk);
        self.write_log(&bytes);
        self.tail.extend_from_slice(last(&bytes, TAIL_BYTES));
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    /// Offers the last line of the output as the job's activity.
    pub fn sample_output(&mut self) {
        let end = String::from_utf8_lossy(last(self.tail.trim_ascii_end(), SAMPLE_BYTES));
        let text = end.rsplit(['\n', '\r']).next().unwrap_or_default().to_owned();
        self.waiting = Some(Activity::Message { text });
        self.send_waiting();
    }

    pub fn activity(&mut self, mut activity: Activity) {
        let (mark, text) = match &mut activity {
            Activity::Message { text } => ("", text),
            Activity::ToolCall { summary } => ("▸ ", summary),
            Activity::ToolResult { text, failed: false } => ("  │ ", text),
            Activity::ToolResult { text, failed: true } => ("  ✗ ", text),
            Activity::Denial { summary } => ("⊘ ", summary),
            Activity::Retry { text } => ("↻ ", text),
        };
        self.redactor.mask(text);
        let entry = match mark {
            "" => format!("{text}\n"),
            _ => text.lines().flat_map(|line| [mark, line, "\n"]).collect(),
        };
        self.write_log(entry.as_bytes());
        text.truncate(text.floor_char_boundary(SAMPLE_BYTES));
        self.waiting = Some(activity);
        self.send_waiting();
    }

    pub fn conversation(&mut self, id: String) {
        if self.conversation.is_none() {
            self.send(Progress::Conversation(id.clone()));
            self.conversation = Some(id);
        }
    }

    /// Sends the latest activity if its turn has come.
    pub fn send_waiting(&mut self) {
        let now = Instant::now();
        if let Some(activity) =
            self.waiting.take_if(|_| self.samples < FIRST_SAMPLES || now >= self.next_sample)
        {
            self.samples += 1;
            self.next_sample = now + SPACING * 2u32.saturating_pow(self.samples / SAMPLES_PER_DOUBLING);
            self.send(Progress::Activity(activity));
        }
    }

    pub fn tail(&self) -> String {
        String::from_utf8_lossy(&self.tail).into_owned()
    }

    pub fn log_text(&self) -> String {
        self.log.text()
    }

    pub fn mask(&self, outcome: &mut Outcome) {
        let answer = outcome.answer.as_mut().unwrap_or_else(|failure| &mut failure.detail);
        outcome.denials.iter_mut().chain([answer]).for_each(|text| self.redactor.mask(text));
    }

    /// Writes the report, at the cost of the log if the disk has no room for both.
    pub fn finish(&mut self, mut report: Report) -> io::Result<()> {
        report.log_fault = self.log_fault.take();
        if let Err(error) = self.outbox.append(&Entry::Report(Box::new(report.clone()))) {
            self.log.discard()?;
            report.log_fault = Some(error.to_string());
            self.outbox.append(&Entry::Report(Box::new(report)))?;
        }
        self.outbox.seal()
    }

    fn send(&mut self, progress: Progress) {
        // Progress is only for show, and the job goes on without it.
        let _ = self.outbox.append(&Entry::Progress(progress));
    }

    fn write_log(&mut self, bytes: &[u8]) {
        if self.log_fault.is_none() {
            self.log_fault = self.log.append(bytes).err().map(|error| error.to_string());
        }
    }
}

fn last(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}
