//! Codex's own record of a conversation, which holds what its event stream leaves out.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use maestro_rules::{Timestamp, Usage};
use serde_json::Value;

use crate::failure::epoch_seconds;
use crate::pipes::{self, Field};

#[derive(Default)]
pub(super) struct Rollout {
    pub model: Option<String>,
    /// The stream has no usage for a run that failed or was stopped.
    pub total: Option<Usage>,
    pub resets_at: Option<Timestamp>,
}

impl Rollout {
    pub fn load(codex_home: &Path, thread: &str) -> Option<Self> {
        let file = find(&codex_home.join("sessions"), 3, &format!("-{thread}.jsonl"))?;
        let mut rollout = Self::default();
        for record in pipes::json_lines(BufReader::new(File::open(file).ok()?)) {
            let payload = &record["payload"];
            if record["type"] == "turn_context" {
                rollout.model = payload["model"].as_str().map(str::to_owned);
                rollout.resets_at = None;
            } else if payload["type"] == "token_count" {
                rollout.total = tokens(&payload["info"]["total_token_usage"]).or(rollout.total);
                // There is a short window and a long one, and work goes on when no full one is left.
                let windows = ["primary", "secondary"].map(|name| &payload["rate_limits"][name]);
                let full =
                    windows.into_iter().filter(|window| window["used_percent"].as_f64() >= Some(100.0));
                rollout.resets_at = full.filter_map(|window| epoch_seconds(&window["resets_at"])).max();
            }
        }
        Some(rollout)
    }
}

pub(super) fn tokens(usage: &Value) -> Option<Usage> {
    let (input_tokens, output_tokens) = (usage["input_tokens"].as_u64()?, usage["output_tokens"].count());
    Some(Usage { input_tokens, output_tokens, cost_usd: None })
}

/// Searches folders of years, months and days, the latest first, following no link.
fn find(folder: &Path, levels: u8, suffix: &str) -> Option<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().collect();
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    entries.into_iter().rev().find_map(|entry| match entry.file_type().ok()? {
        kind if kind.is_dir() && levels > 0 => find(&entry.path(), levels - 1, suffix),
        kind if kind.is_file() && entry.file_name().to_string_lossy().ends_with(suffix) => Some(entry.path()),
        _ => None,
    })
}
