//! A command on a pseudo-terminal, and the screen that a person would see.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use pty_process::blocking::Pty;
use rustix::termios::{LocalModes, tcgetattr};

use super::{PATIENCE, Rig};

pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";

/// So tall that nothing scrolls away.
const ROWS: NonZeroU16 = NonZeroU16::new(300).unwrap();

pub struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Rig {
    pub fn on_terminal(&self, columns: u16, args: &[&str]) -> Terminal {
        Terminal::running(self.maestro(args), columns)
    }
}

impl Terminal {
    pub fn running(mut command: Command, columns: u16) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS.get(), columns)).unwrap();
        command.env("TERM", "xterm-256color");
        let child = pty_process::blocking::Command::from(command).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        thread::spawn(move || {
            let mut bytes = [0; 8192];
            while let Ok(count @ 1..) = (&*reader).read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Self { pty, child, output, parser: vt100::Parser::new(ROWS, columns.try_into().unwrap(), 0) }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// The rows as they stand, without the blanks that end them.
    pub fn text(&self) -> String {
        let rows: Vec<String> =
            self.screen().rows(0, u16::MAX).map(|row| row.trim_end().to_owned()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// The row and column where this first starts. Wide characters take two columns.
    #[track_caller]
    pub fn place_of(&self, part: &str) -> (u16, u16) {
        let text = self.text();
        let row = text.lines().position(|row| row.contains(part));
        let row = row.unwrap_or_else(|| panic!("expected {part:?} in:\n{text}")) as u16;
        let screen = self.screen();
        let columns = screen.size().1.get();
        let starts_at = |column: &u16| screen.contents_between(row, *column, row, columns).starts_with(part);
        (row, (0..columns).rfind(starts_at).unwrap())
    }

    #[track_caller]
    pub fn colour_of(&self, part: &str) -> vt100::Color {
        let (row, column) = self.place_of(part);
        self.screen().cell(row, column).unwrap().fgcolor()
    }

    /// Takes in what was printed next. `false` once the command has let go of the terminal.
    #[track_caller]
    fn read_on(&mut self, what: &str, began: Instant) -> bool {
        let printed = self.output.recv_timeout(PATIENCE.saturating_sub(began.elapsed()));
        let is_late = printed == Err(RecvTimeoutError::Timeout) || began.elapsed() > PATIENCE;
        assert!(!is_late, "gave up waiting for {what}:\n{}", self.text());
        printed.map(|bytes| self.parser.process(&bytes)).is_ok()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&str) -> bool) {
        let began = Instant::now();
        while !holds(&self.text()) {
            assert!(self.read_on(what, began), "it ended without {what}:\n{}", self.text());
        }
    }

    /// Waits for one row that has all these parts.
    #[track_caller]
    pub fn shows(&mut self, parts: &[&str]) {
        let has_all = |row: &str| parts.iter().all(|part| row.contains(part));
        self.until(&format!("{parts:?}"), |text| text.lines().any(has_all));
    }

    pub fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// Waits until the screen ends with the question, then types a line and sees it echoed.
    #[track_caller]
    pub fn answer(&mut self, question: &str, line: &str) {
        self.until(question, |text| text.ends_with(question));
        let before = self.text();
        self.press(&format!("{line}\n"));
        self.until("the echo of the answer", |text| text != before);
    }

    /// Waits for the exit code, and checks that the terminal is fit for the next command.
    #[track_caller]
    pub fn ends(&mut self, code: i32) -> String {
        let began = Instant::now();
        while self.read_on("the end", began) {}
        let text = self.text();
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{text}");
        assert!(!text.contains(|c| ('⠁'..='⣿').contains(&c)), "a live line was left behind:\n{text}");
        assert!(!self.screen().hide_cursor() && self.screen().cursor_position().1 == 0, "{text}");
        assert!(tcgetattr(&self.pty).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ECHOCTL));
        text
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait());
    }
}
