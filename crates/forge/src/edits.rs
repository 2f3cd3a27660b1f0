//! Reads the documents as a person has left them, with headings in English or Chinese.

use std::ops::Range;
use std::sync::LazyLock;

use maestro_git::fingerprint;
use maestro_rules::forge::{Clarification, Design, Document, Forge, PlannedModule, Revisions};
use maestro_rules::{Message, message};
use regex::Regex;
use strum::IntoEnumIterator;

use crate::Folder;
use crate::documents::{Commands, ListedModule, TaskList};
use crate::folder::parse_json;

/// Every editable document that is no longer as forge wrote it.
pub fn revisions(folder: &Folder, forge: &Forge) -> Result<Revisions, Message> {
    let mut revisions = Revisions::default();
    for document in Document::iter().filter(|&document| forge.takes_edits_to(document)) {
        let Some(text) = folder.text(document.path())? else { continue };
        let on_disk = fingerprint(&text);
        let is_ours = forge.files.written.get(&document) == Some(&on_disk);
        if !is_ours && forge.files.found.get(&document) != Some(&on_disk) {
            read_edit(&mut revisions, Some(forge), document, text)?;
            revisions.on_disk.insert(document, on_disk);
        }
    }
    Ok(revisions)
}

/// Adds what one document says. What it leaves out stays as it is in `forge`.
pub fn read_edit(
    revisions: &mut Revisions,
    forge: Option<&Forge>,
    document: Document,
    text: String,
) -> Result<(), Message> {
    match document {
        Document::Features => {
            let asked =
                forge.and_then(|forge| forge.clarification.as_ref()).map(|earlier| earlier.questions.clone());
            revisions.clarification =
                Some(Clarification { questions: asked.unwrap_or_default(), ..features(&text)? });
        }
        Document::Architecture => {
            revisions.design = Some(design(&text, forge.and_then(|forge| forge.design.clone()))?)
        }
        Document::Tasks => {
            let plan = |ListedModule { name, deps, tasks }| PlannedModule {
                name,
                deps,
                tasks: tasks.into_iter().map(|item| item.plan).collect(),
            };
            let listed: TaskList = parse_json(document.path(), &text)?;
            revisions.modules = Some(listed.modules.into_iter().map(plan).collect());
            return Ok(());
        }
        _ => return Err(message!("forge_file.report", file = document.path())),
    }
    revisions.texts.insert(document, text);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Features,
    Scenarios,
    Gaps,
    Conclusion,
    Other,
}

const PARTS: [(Part, &[&str]); 4] = [
    (Part::Conclusion, &["conclusion", "结论", "总结"]),
    (Part::Scenarios, &["scenario", "场景"]),
    (Part::Gaps, &["competitor", "gaps", "竞品"]),
    (
        Part::Other,
        &["question", "out of scope", "non-goal", "not included", "later", "问题", "不做", "非目标", "备注"],
    ),
];

static HEADING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(#{1,6})\s*(\S.*)$").expect("a valid pattern"));
static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ ?(?:[-*+•]\s+|\d+[.)]\s+|\d+[、．]\s*)(?:\[[ xX]\]\s+)?").expect("a valid pattern")
});

/// The lines under each heading. A heading that names no part belongs to the one it is inside.
fn sections(text: &str) -> Vec<(Part, Vec<&str>)> {
    let (mut sections, mut is_fenced) = (vec![(Part::Features, Vec::new())], false);
    let mut enclosing: Vec<(usize, Part)> = Vec::new();
    for line in text.lines() {
        if line.trim_start().starts_with("```") {
            is_fenced = !is_fenced;
        } else if let Some(heading) = HEADING.captures(line).filter(|_| !is_fenced) {
            let (level, title) = (heading[1].len(), heading[2].to_lowercase());
            let is_title = level == 1 && sections.len() == 1;
            enclosing.retain(|(outer, _)| *outer < level);
            let named =
                PARTS.iter().find(|(_, words)| !is_title && words.iter().any(|word| title.contains(word)));
            let part = named.map(|(part, _)| *part).or(enclosing.last().map(|(_, part)| *part));
            enclosing.push((level, part.unwrap_or(Part::Features)));
            sections.push((part.unwrap_or(Part::Features), Vec::new()));
        } else if !is_fenced && line.contains(char::is_alphanumeric) && !line.starts_with(['>', '<']) {
            sections.last_mut().into_iter().for_each(|(_, lines)| lines.push(line));
        }
    }
    sections
}

/// One entry a line. An indented line goes on from the one before.
fn entries(lines: &[&str]) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in lines {
        match entries.last_mut().filter(|_| line.starts_with(['\t', ' ']) && !BULLET.is_match(line)) {
            Some(entry) => *entry += &format!(" {}", line.trim()),
            None => entries.push(BULLET.replace(line, "").trim().to_owned()),
        }
    }
    entries
}

fn features(text: &str) -> Result<Clarification, Message> {
    let (sections, mut found) = (sections(text), Clarification::default());
    let first_bullet = |lines: &[&str]| lines.iter().position(|line| BULLET.is_match(line));
    let is_bulleted =
        sections.iter().any(|(part, lines)| *part == Part::Features && first_bullet(lines).is_some());
    for (part, lines) in &sections {
        // Prose before a list introduces it.
        let (prose, list) = lines.split_at(first_bullet(lines).unwrap_or(lines.len()));
        match part {
            Part::Features => found.features.extend(entries(if is_bulleted { list } else { lines })),
            Part::Scenarios => found.scenarios.extend(entries(lines)),
            Part::Gaps => found.gaps.extend(entries(lines)),
            // The conclusion ends the file, which is where a new feature is most easily added.
            Part::Conclusion if prose.last().is_some_and(|last| !last.trim_end().ends_with([':', '：'])) => {
                found.conclusion += &prose.join("\n");
                found.features.extend(entries(list));
            }
            Part::Conclusion => found.conclusion += &lines.join("\n"),
            Part::Other => {}
        }
    }
    if found.features.is_empty() {
        return Err(message!("forge_file.no_features", file = Document::Features.path()));
    }
    Ok(found)
}

/// The whole of the section with the modules and commands, and the TOML in it.
pub(crate) fn commands_section(text: &str) -> Option<(Range<usize>, &str)> {
    static SECTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?ims)^#+ *(?:modules and commands|模块与命令)\s+```toml *\n(.*?)^```")
            .expect("a valid pattern")
    });
    let section = SECTION.captures_iter(text).last()?;
    Some((section.get_match().range(), section.get(1)?.as_str()))
}

fn design(text: &str, earlier: Option<Design>) -> Result<Design, Message> {
    let file = Document::Architecture.path();
    if text.trim().is_empty() {
        return Err(message!("forge_file.empty", file = file));
    }
    let Some((_, block)) = commands_section(text) else {
        return Ok(Design { architecture: text.to_owned(), ..earlier.unwrap_or_default() });
    };
    let Commands { modules, verify, setup } = toml::from_str(block)
        .map_err(|error| message!("forge_file.commands", file = file, cause = error.message()))?;
    Ok(Design { architecture: text.to_owned(), modules, verify, setup })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_headings_and_plain_lines_are_understood() {
        let text = "# 功能清单\n\n## 核心功能\n1、记一笔账\n2、按人分摊\n\n## 场景验证\n### 正常\n- 三人分十元\n\n##澄清结论\n分账总差一分钱。\n";
        let found = features(text).unwrap();
        assert_eq!(found.features, ["记一笔账", "按人分摊"]);
        assert_eq!(
            (&found.scenarios[..], &*found.conclusion),
            (&["三人分十元".to_owned()][..], "分账总差一分钱。")
        );
        assert_eq!(
            features("add a bill\nsplit it\n## Conclusion\nSmall.").unwrap().features,
            ["add a bill", "split it"]
        );
    }

    #[test]
    fn only_the_list_counts_and_a_line_added_at_the_end_joins_it() {
        let text = "# Features of the question bank\nAn introduction.\n- [ ] add\n  a bill\nsplit it\n```\n# code\n```\n\
                    ## Out of scope\n- sync\n## Conclusion\nSmall.\n- export CSV\n";
        let found = features(text).unwrap();
        assert_eq!(found.features, ["add a bill", "split it", "export CSV"]);
        assert_eq!(found.conclusion, "Small.");
        assert_eq!(features("# Features\n## Conclusion\nNone.").unwrap_err().key, "forge_file.no_features");
    }

    #[test]
    fn the_commands_are_read_from_their_section_or_kept() {
        let earlier = || Some(Design { verify: "old".into(), ..Design::default() });
        let text =
            "# 架构\n\n## 模块与命令\n\n```toml\nmodules = [\"核心\"]\nverify = 'make `t`'\n```\nMore.\n";
        assert_eq!(design(text, earlier()).unwrap().verify, "make `t`");
        assert_eq!(design("# Architecture\n", earlier()).unwrap().verify, "old");
        assert_eq!(
            design(&text.replace("verify", "verfy"), earlier()).unwrap_err().key,
            "forge_file.commands"
        );
    }
}
