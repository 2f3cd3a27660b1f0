//! The three files that mirror the state for people and scripts.

use jiff::tz::TimeZone;
use maestro_rules::forge::{ActionEvent, Forge, ForgeState, Mark, Phase};
use maestro_rules::{Message, Timestamp, message};
use maestro_text::Language;
use serde::{Deserialize, Serialize};

use crate::Folder;
use crate::folder::{CHECKPOINT, EVENTS, STATE, parse_json, pretty_json};

/// An entry of `forge-events.json`.
#[derive(Serialize, Deserialize)]
struct Entry {
    timestamp: String,
    phase: Phase,
    event: Mark,
    duration_ms: u64,
    summary: String,
    must_fix_count: u32,
    retry_count: u32,
}

impl Entry {
    fn of(event: &ActionEvent, language: Language) -> Self {
        let &ActionEvent { at, phase, event: mark, duration_ms, must_fix_count, retry_count, .. } = event;
        let timestamp = jiff::Timestamp::from_millisecond(at.0).unwrap_or_default().to_string();
        let summary = language.say(&event.summary);
        Self { timestamp, phase, event: mark, duration_ms, summary, must_fix_count, retry_count }
    }

    /// A time without an offset is this machine's.
    fn into_event(self) -> ActionEvent {
        let Self { timestamp, phase, event, duration_ms, summary, must_fix_count, retry_count } = self;
        let local = |_| TimeZone::system().to_timestamp(timestamp.parse()?);
        let at = Timestamp(
            timestamp.parse::<jiff::Timestamp>().or_else(local).unwrap_or_default().as_millisecond(),
        );
        let timed_out = ["超时", "timed out", "timeout"].iter().any(|word| summary.contains(word));
        let summary = message!("forge.verbatim", text = summary);
        ActionEvent {
            at,
            phase,
            event,
            duration_ms,
            summary,
            module: None,
            must_fix_count,
            retry_count,
            timed_out,
        }
    }
}

/// The state comes last, so that it is never older than the checkpoint.
fn texts(forge: &Forge, language: Language) -> Vec<(&'static str, String)> {
    let say = |message: &Message| language.say(message);
    let events: Vec<Entry> = forge.events.iter().map(|event| Entry::of(event, language)).collect();
    let checkpoint =
        forge.files.checkpoint.clone().map(|before| (CHECKPOINT, pretty_json(&before.worded(say))));
    let others = [(EVENTS, pretty_json(&events)), (STATE, pretty_json(&forge.snapshot().worded(say)))];
    checkpoint.into_iter().chain(others).collect()
}

pub(crate) fn write(folder: &Folder, forge: &Forge, language: Language) -> Result<(), Message> {
    texts(forge, language).iter().try_for_each(|(file, text)| folder.write(file, text))
}

pub fn is_current(folder: &Folder, forge: &Forge, language: Language) -> bool {
    texts(forge, language).into_iter().all(|(file, text)| folder.text(file) == Ok(Some(text)))
}

/// What is wrong with each mirror that cannot be read. Writing them again mends it.
pub fn damage(folder: &Folder) -> Vec<Message> {
    let faults =
        [read_state(folder, STATE).err(), read_state(folder, CHECKPOINT).err(), read_events(folder).err()];
    faults.into_iter().flatten().map(|cause| message!("forge_file.rewritten", cause = cause)).collect()
}

pub(crate) fn read_state(folder: &Folder, file: &str) -> Result<Option<ForgeState>, Message> {
    folder.text(file)?.map(|text| parse_json(file, &text)).transpose()
}

pub(crate) fn read_events(folder: &Folder) -> Result<Vec<ActionEvent>, Message> {
    let entries: Option<Vec<Entry>> =
        folder.text(EVENTS)?.map(|text| parse_json(EVENTS, &text)).transpose()?;
    Ok(entries.into_iter().flatten().map(Entry::into_event).collect())
}
