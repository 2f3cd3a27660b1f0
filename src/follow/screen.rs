//! The lines at the foot of a terminal that are drawn again and again, and how they are taken away.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use maestro_rules::EffectId;

use super::echo::Muted;
use crate::interrupt;
use crate::output::{self, LIVE_AREA};
use crate::render::units::duration;

const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Line {
    /// It stays above the others.
    Headline,
    Step(EffectId),
}

/// Dropping it leaves the terminal as it was found.
pub struct Screen(Arc<Mutex<Drawing>>);

#[derive(Default)]
struct Drawing {
    lines: BTreeMap<Line, ProgressBar>,
    echo: Option<Muted>,
}

impl Screen {
    pub fn new() -> Self {
        let mut drawing = Drawing::default();
        drawing.start();
        Self(Arc::new(Mutex::new(drawing)))
    }

    /// Whether stderr is a terminal that can have live lines.
    pub fn is_live(&self) -> bool {
        !LIVE_AREA.is_hidden()
    }

    /// `template` is indicatif's, and so holds no foreign text. Its `{time}` starts at `age`.
    pub fn add(&self, line: Line, template: &str, name: &str, age: Duration) {
        let style = ProgressStyle::with_template(&for_stderr(template)).expect("a valid template");
        let style = style.with_key("time", |state: &ProgressState, to: &mut dyn fmt::Write| {
            let _ = to.write_str(&duration(state.elapsed()));
        });
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
            .with_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ "))
            .with_prefix(for_stderr(name))
            .with_elapsed(age)
            .with_finish(ProgressFinish::AndClear);
        let mut drawing = lock(&self.0);
        let bar = if line == Line::Headline { LIVE_AREA.insert(0, bar) } else { LIVE_AREA.add(bar) };
        bar.enable_steady_tick(TICK);
        drawing.lines.insert(line, bar);
    }

    pub fn set_text(&self, line: Line, text: &str) {
        if let Some(bar) = lock(&self.0).lines.get(&line) {
            bar.set_message(for_stderr(text));
        }
    }

    pub fn remove(&self, line: Line) {
        lock(&self.0).lines.remove(&line);
    }

    /// Leaves the terminal to `action`. No lock is held meanwhile, so an interrupt is still handled.
    pub fn set_aside<T>(&self, action: impl FnOnce() -> T) -> T {
        lock(&self.0).stop();
        let result = action();
        lock(&self.0).start();
        result
    }

    /// From now on an interrupt takes the live lines away, prints `farewell` and ends the process.
    pub fn exit_on_interrupt(&self, farewell: String) {
        let drawing = self.0.clone();
        interrupt::handle(move || {
            // Held to the end, so that nothing more is drawn.
            let mut drawing = lock(&drawing);
            drawing.stop();
            output::note(&format!("\n{farewell}"));
            interrupt::exit();
        });
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let mut drawing = lock(&self.0);
        drawing.stop();
        drawing.lines.clear();
    }
}

impl Drawing {
    fn start(&mut self) {
        LIVE_AREA.set_draw_target(ProgressDrawTarget::stderr());
        self.echo = (!LIVE_AREA.is_hidden()).then(Muted::new).flatten();
        self.lines.values().for_each(|bar| bar.enable_steady_tick(TICK));
    }

    fn stop(&mut self) {
        // First, or a tick could draw the lines again once they are cleared.
        self.lines.values().for_each(ProgressBar::disable_steady_tick);
        let _ = LIVE_AREA.clear();
        LIVE_AREA.set_draw_target(ProgressDrawTarget::hidden());
        self.echo = None;
    }
}

fn lock(drawing: &Mutex<Drawing>) -> MutexGuard<'_, Drawing> {
    drawing.lock().unwrap_or_else(PoisonError::into_inner)
}

fn for_stderr(text: &str) -> String {
    output::coloured_for(&io::stderr(), text).into_owned()
}
