//! Brings `docs/` up with the state, and moves the target to the confirmed documents. It is safe to repeat.

use std::collections::BTreeMap;
use std::path::Path;

use maestro_git::{Advance, Repository, fingerprint};
use maestro_rules::forge::{Document, Filed, Forge};
use maestro_rules::{Message, message};
use maestro_text::Language;
use strum::IntoEnumIterator;

use crate::folder::{MAX_FILE_BYTES, plain_text};
use crate::{Folder, UNCOMMITTED, damage, documents, mirror};

/// Each try after the first means that someone else has just committed.
const MAX_TRIES: usize = 5;

/// An error is one that passes, such as another program's lock. Any other is in the result's `fault`.
pub fn file(
    repository: &Repository,
    forge: &Forge,
    language: Language,
    commits: bool,
) -> maestro_git::Result<Filed> {
    let (folder, documents) = (Folder::at(repository.root()), documents(forge, language));
    let mut filed = Filed { notes: damage(&folder), ..Filed::default() };
    repository.exclude(&UNCOMMITTED)?;
    for document in Document::iter() {
        match documents.get(&document).map(|text| write(repository, forge, document, text, &mut filed)) {
            Some(written) => filed.fault = filed.fault.or(written.err()),
            None => note_earlier(&folder, forge, document, &mut filed),
        }
    }
    filed.fault = filed.fault.or(mirror::write(&folder, forge, language).err());
    if commits && filed.fault.is_none() {
        match commit(repository, forge, &documents, &mut filed) {
            Err(error) if !error.is_transient() => filed.fault = Some(error.message()),
            other => other?,
        }
    }
    Ok(filed)
}

/// A file that was there before forge came to write it must not be taken for a person's answer.
fn note_earlier(folder: &Folder, forge: &Forge, document: Document, filed: &mut Filed) {
    if document.is_editable() && !forge.files.found.contains_key(&document) {
        let text = folder.text(document.path()).ok().flatten();
        filed.found.insert(document, fingerprint(text.unwrap_or_default()));
    }
}

/// A file is left alone until its document changes, so that a person can be editing it. Then, if it holds anything
/// that is neither forge's own nor on the target, it is set aside.
fn write(
    repository: &Repository,
    forge: &Forge,
    document: Document,
    text: &str,
    filed: &mut Filed,
) -> Result<(), Message> {
    let (folder, path, print) = (Folder::at(repository.root()), document.path(), fingerprint(text));
    let (last, on_disk) = (forge.files.written.get(&document), folder.bytes(path)?);
    if let Some(bytes) = on_disk.as_ref().filter(|bytes| *bytes != text.as_bytes()) {
        let plain = |bytes: &[u8]| plain_text(path, bytes).ok().map(fingerprint);
        let is_ours = plain(bytes).is_some_and(|found| Some(&found) == last || found == print);
        if !is_ours && last == Some(&print) {
            return Ok(());
        }
        let on_target = repository
            .target_tip()
            .and_then(|tip| repository.read_file(&tip, Path::new(path), MAX_FILE_BYTES));
        if !is_ours && on_target.ok().flatten().as_ref() != Some(bytes) {
            filed.notes.push(message!("forge_file.set_aside", file = path, to = folder.set_aside(path)?));
        }
    }
    if on_disk.as_deref() != Some(text.as_bytes()) {
        folder.write(path, text)?;
    }
    filed.written.insert(document, print);
    Ok(())
}

/// Only those that changed since forge last committed them, so that a person's own commits to the others stand.
fn commit(
    repository: &Repository,
    forge: &Forge,
    documents: &BTreeMap<Document, String>,
    filed: &mut Filed,
) -> maestro_git::Result<()> {
    let is_new = |(document, text): &(&Document, &String)| {
        forge.files.committed.get(document) != Some(&fingerprint(text))
    };
    let new: Vec<(&Document, &String)> = documents.iter().filter(is_new).collect();
    if new.is_empty() {
        return Ok(());
    }
    let files: Vec<(&str, &String)> = new.iter().map(|(document, text)| (document.path(), *text)).collect();
    let names: Vec<&str> = files.iter().map(|(path, _)| path.trim_start_matches("docs/")).collect();
    let message = format!("Record {}\n\nMaestro-Forge: {}\n", names.join(", "), forge.phase());
    for _ in 0..MAX_TRIES {
        let tip = repository.target_tip()?;
        match repository.advance(&tip, &repository.commit_files(&tip, &files, &message)?.commit, &[])? {
            Advance::Moved { .. } => continue,
            Advance::Blocked(obstacle) => filed.fault = Some(obstacle.message()),
            Advance::Done { .. } => {
                filed.committed.extend(new.iter().map(|(document, text)| (**document, fingerprint(text))))
            }
        }
        return Ok(());
    }
    filed.fault = Some(message!("forge_file.target_moving", target = repository.target()));
    Ok(())
}
