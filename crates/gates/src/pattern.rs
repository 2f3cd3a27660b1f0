//! A regular expression that costs nothing until it is first needed.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

pub(crate) struct Pattern {
    pub source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(self.source))
    }
}

/// Without Unicode classes a pattern compiles far sooner, and `.` matches bytes that are not UTF-8.
pub(crate) fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("built-in patterns are valid")
}
