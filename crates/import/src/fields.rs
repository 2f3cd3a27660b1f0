//! The names that people give to columns and keys, and the words they fill them with.

use maestro_rules::{Complexity, Message, Priority, Scope, message};
use unicode_normalization::UnicodeNormalization;

use crate::item::{Item, Status};

/// In the order in which they are set, so that an item is known to be finished before the rest is judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Field {
    Status,
    FinishedAt,
    Id,
    Title,
    Body,
    Complexity,
    Priority,
    Scope,
    Deps,
}

/// Each field's names, folded, the likeliest first.
const NAMES: [(Field, &str); 9] = [
    (Field::Status, "status state done completed closed 状态"),
    (Field::FinishedAt, "completedat"),
    (Field::Id, "number issuekey iid id issueid taskid key no # 编号"),
    (Field::Title, "title tasktitle taskname summary task name subject 标题 任务"),
    (Field::Body, "body description details notes 描述"),
    (Field::Complexity, "complexity difficulty 复杂度"),
    (Field::Priority, "priority prio 优先级"),
    (Field::Scope, "scope files 范围"),
    (
        Field::Deps,
        "deps dependencies dependency dependson depends after blockedby inwardissuelinkblocks 依赖",
    ),
];

/// The fields among `names`, each with its position. All that hold prose or dependencies count, as Jira
/// gives each link a column of the same name; of the others, the likeliest.
pub(crate) fn recognise<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<(Field, usize)> {
    let names: Vec<String> = names.into_iter().map(fold).collect();
    let mut found = Vec::new();
    for (field, known) in NAMES {
        let positions = known.split(' ').flat_map(|known| {
            names.iter().enumerate().filter(move |(_, name)| *name == known).map(|(position, _)| position)
        });
        let most = if matches!(field, Field::Body | Field::Deps) { usize::MAX } else { 1 };
        found.extend(positions.take(most).map(|position| (field, position)));
    }
    found
}

/// In small letters, without spaces or punctuation.
pub(crate) fn fold(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric() || *c == '#').flat_map(char::to_lowercase).collect()
}

pub(crate) fn set(item: &mut Item, field: Field, value: &str) -> Result<(), Message> {
    let value = value.trim();
    let is_blank =
        ["", "-", "–", "—", "n/a", "na", "none", "null"].iter().any(|word| value.eq_ignore_ascii_case(word));
    match field {
        Field::Title => item.title = value.to_owned(),
        Field::Body => item.add_paragraph(value),
        _ if is_blank => {}
        Field::Id => item.id = value.to_owned(),
        Field::Status => {
            item.status = status(value).ok_or_else(|| message!("backlog.status", value = value))?
        }
        Field::FinishedAt => item.status = Status::Finished,
        _ if item.status != Status::Open => {}
        Field::Complexity => {
            item.complexity =
                complexity(value).ok_or_else(|| message!("backlog.complexity", value = value))?;
        }
        Field::Priority => {
            item.priority = priority(value).ok_or_else(|| message!("backlog.priority", value = value))?;
        }
        Field::Scope => item.scope = Scope::parse(&globs(value))?,
        Field::Deps => item.deps.push(value.to_owned()),
    }
    Ok(())
}

fn meaning<T: Copy>(value: &str, meanings: &[(T, &str)]) -> Option<T> {
    let word = fold(value.strip_suffix(".0").unwrap_or(value));
    let word = if word.is_empty() { value } else { &word };
    meanings
        .iter()
        .find(|(_, words)| words.split(' ').any(|known| known == word))
        .map(|(meaning, _)| *meaning)
}

pub(crate) fn status(value: &str) -> Option<Status> {
    let open = "open opened todo pending new backlog ready next planned triage notstarted started inprogress doing wip \
        active blocked review inreview codereview readyforreview qa inqa readyforqa testing intesting \
        reopened selectedfordevelopment false no n 0 待办 待处理 未开始 未完成 进行中";
    let finished = "done closed complete completed finished resolved fixed merged shipped cancelled canceled \
        wontdo wontfix duplicate rejected obsolete true yes y x 1 ✓ ✔ ✅ 完成 已完成 已取消 已关闭 已解决";
    meaning(
        value,
        &[
            (Status::Open, open),
            (Status::Finished, finished),
            (Status::Deferred, "deferred onhold postponed icebox someday 搁置"),
        ],
    )
}

pub(crate) fn priority(value: &str) -> Option<Priority> {
    let meanings = [
        (Priority::URGENT, "0 p0 high highest urgent critical blocker 高 紧急"),
        (Priority::NORMAL, "1 p1 medium med normal major nopriority 中"),
        (Priority::LOW, "2 p2 p3 p4 low lowest minor trivial 低"),
    ];
    meaning(value, &meanings).filter(|_| !value.starts_with('-'))
}

/// `auto` is `Some(None)`.
pub(crate) fn complexity(value: &str) -> Option<Option<Complexity>> {
    let meanings = [
        (None, "auto"),
        (Some(Complexity::Easy), "easy simple low small 简单"),
        (Some(Complexity::Medium), "medium moderate 中等"),
        (Some(Complexity::Hard), "hard complex high large 困难"),
    ];
    meaning(value, &meanings)
}

/// Splits a cell of globs, but not within braces, nor at a space within a name.
fn globs(cell: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = cell.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0 && matches!(c, ',' | ';' | '|' | '\n')
    });
    let mut globs = Vec::new();
    for part in parts.map(str::trim) {
        if part.split_whitespace().all(|word| word.ends_with(['*', '/']) || word.contains('.')) {
            globs.extend(part.split_whitespace().map(String::from));
        } else {
            globs.push(part.to_owned());
        }
    }
    globs
}
