//! Reads a forge from its files, for a folder that the database does not know.

use std::sync::LazyLock;

use maestro_git::fingerprint;
use maestro_rules::forge::{Adoption, Document, ForgeState, ItemStatus, NewForge, Phase, Revisions};
use maestro_rules::{Message, message};
use regex::Regex;

use crate::documents::TaskList;
use crate::folder::{CHECKPOINT, EVENTS, STATE, parse_json};
use crate::mirror::{read_events, read_state};
use crate::{BRIEF, Folder, read_edit};

pub fn has_files(folder: &Folder) -> bool {
    [STATE, CHECKPOINT].iter().any(|file| folder.root().join(file).exists())
}

/// A checkpoint that is newer than the state means that the last step never finished.
fn authority(folder: &Folder) -> &'static str {
    if folder.modified(CHECKPOINT) > folder.modified(STATE) { CHECKPOINT } else { STATE }
}

/// The phase that the files give, if they can be read.
pub fn recorded_phase(folder: &Folder) -> Option<Phase> {
    read_state(folder, authority(folder)).ok()?.map(|state| state.phase)
}

/// A damaged state or log is set aside. A document that cannot be read is an error, since a person can mend it.
pub fn adoption(folder: &Folder) -> Result<Adoption, Message> {
    let (source, mut notes) = (authority(folder), Vec::new());
    let (state, events) = (read_state(folder, source), read_events(folder));
    let phase = state.as_ref().ok().and_then(Option::as_ref).map_or(Phase::Clarify, |state| state.phase);
    let (documents, done) = read_documents(folder, phase)?;
    let mut set_aside = |file, cause| {
        folder.set_aside(file).map(|to| notes.push(message!("forge_file.damaged", cause = cause, to = to)))
    };
    let state = state.or_else(|cause| set_aside(source, cause).map(|()| None))?;
    let events = events.or_else(|cause| set_aside(EVENTS, cause).map(|()| Vec::new()))?;
    if source == CHECKPOINT && state.is_some() {
        notes.push(message!("forge_file.from_checkpoint", file = CHECKPOINT));
    }
    let brief = folder.text(BRIEF).ok().flatten().unwrap_or_default();
    let wish = wish(&brief, &documents);
    Ok(Adoption { wish, state: state.unwrap_or_else(ForgeState::default), events, documents, done, notes })
}

/// Also returns the ids of the items that are done.
fn read_documents(folder: &Folder, phase: Phase) -> Result<(Revisions, Vec<String>), Message> {
    let wanted: &[Document] = match phase {
        Phase::Clarify => &[Document::Features],
        Phase::Review => &[Document::Features, Document::Architecture],
        _ => &[Document::Features, Document::Architecture, Document::Tasks],
    };
    let (mut documents, mut done) = (Revisions::default(), Vec::new());
    for &document in wanted {
        let Some(text) = folder.text(document.path())? else { continue };
        if document == Document::Tasks {
            let items = parse_json::<TaskList>(document.path(), &text)?
                .modules
                .into_iter()
                .flat_map(|module| module.tasks);
            done.extend(items.filter(|item| item.status == ItemStatus::Done).map(|item| item.plan.id));
        }
        documents.on_disk.insert(document, fingerprint(&text));
        read_edit(&mut documents, None, document, text)?;
    }
    Ok((documents, done))
}

/// The state has no field for the idea or the depth, so they come from the last brief. Nothing is sent to a search
/// engine, since nothing says that the person allowed that.
fn wish(brief: &str, documents: &Revisions) -> NewForge {
    static FIELDS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?s)<idea-\w+>\n(.*?)\n</idea-\w+>",
            r"(?:Depth|交互深度)[:：] *(\S+)",
            r"(?:Scale|方案规模)[:：] *(.+)",
        ]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [idea, depth, scale] =
        FIELDS.each_ref().map(|field| field.captures(brief).map(|found| found[1].to_owned()));
    let conclusion = documents.clarification.as_ref().map(|found| found.conclusion.clone());
    let fallback = || "The product that this repository and its documents describe.".to_owned();
    NewForge {
        idea: idea.or(conclusion).filter(|idea| !idea.trim().is_empty()).unwrap_or_else(fallback),
        depth: depth.and_then(|depth| depth.parse().ok()).unwrap_or_default(),
        scale,
        research: false,
        sentinel: None,
    }
}
