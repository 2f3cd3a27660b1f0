//! Each format, clean and as people save it.

use maestro_import::{Backlog, MAX_FILE_BYTES, MAX_ITEMS, read};
use maestro_rules::{Complexity, Dependency};
use maestro_text::Language;

const CHECKLIST: &str = "\
# Backlog

Some words.

- [ ] Parse `dates`
  Both forms.

  - [ ] ISO
- [x] Old work
  - [ ] part of it
- Later
  * [ ] Café menu
1. [] Typed in haste
- [x](https://example.com) is a link
- [ ]

```
- [ ] an example
```
<!--
- [ ] a comment
-->
";

const TABLE: &str = "\
id,title,body,complexity,priority,scope,deps,status
1,Add login,\"Two lines,
with \"\"quotes\"\"\",medium,0,\"src/{a,b}.rs, docs\",\"2, 3\",open
2,Café menu,,auto,2,,,
3,Old work,,,,,,done
";

const ISSUES: &str = r#"[
  {"id": "I_1", "number": 9, "title": "Crash", "body": "a\r\nb", "state": "OPEN", "closed": false,
   "labels": [{"name": "bug"}, {"name": "priority: high"}, {"name": "complexity/medium"}],
   "blockedBy": {"nodes": [{"number": 8, "state": "OPEN"}, {"number": 1, "state": "CLOSED"}], "totalCount": 2}},
  {"number": 8, "title": "Docs", "body": "", "labels": [{"name": "P2"}, {"name": "medium"}]},
  {"number": 7, "title": "Old", "state": "CLOSED"}
]"#;

const TASK_MASTER: &str = r#"{"tasks": [
  {"id": 1, "title": "Set up", "status": "done", "dependencies": []},
  {"id": 2, "title": "Core", "description": "What", "details": "How", "testStrategy": "Run it", "priority": "high",
   "status": "in-progress", "dependencies": [1], "complexity": 8,
   "subtasks": [{"id": 1, "title": "A", "status": "done"}, {"id": 2, "title": "B", "details": "b", "dependencies": [1, "2.1"]}]},
  {"id": "3", "title": "Screen", "status": "pending", "priority": "low", "dependencies": ["2.2"]},
  {"id": 4, "title": "One day", "status": "deferred"}
]}"#;

const SPEC_KIT: &str = "\
# Tasks: Albums
## Phase 1
- [X] T001 Set up
- [ ] T002 Schema
- [ ] T003 [P] Lint
## Phase 2
- [ ] T004 [P] [US1] Album
- [ ] T005 [P] [US1] Photo (depends on T001, T002)
- [x] T006 [US1] Done early
- [ ] T007 [US1] Service
";

const SAMPLES: [(&str, &str); 5] = [
    ("a.md", CHECKLIST),
    ("a.csv", TABLE),
    ("a.json", ISSUES),
    ("tasks.json", TASK_MASTER),
    ("tasks.md", SPEC_KIT),
];

#[track_caller]
fn backlog(name: &str, text: &str) -> Backlog {
    read(name, text.as_bytes()).expect("a readable backlog")
}

/// A line for each task: its title, priority, complexity and the positions of its dependencies.
fn outline(backlog: &Backlog) -> Vec<String> {
    let position = |dep: &Dependency| {
        let is_meant = |source: &Option<String>| source.clone().map(Dependency::Source).as_ref() == Some(dep);
        backlog.tasks.iter().position(|task| is_meant(&task.source)).expect("a known source")
    };
    let lines = backlog.tasks.iter().map(|task| {
        let deps: Vec<usize> = task.deps.iter().map(position).collect();
        let size = match task.complexity {
            Some(Complexity::Easy) => String::new(),
            Some(other) => format!(" {other}"),
            None => " auto".to_owned(),
        };
        format!("{} {}{size} {deps:?}", task.title, task.priority)
    });
    lines.collect()
}

fn keys(name: &str, text: &str) -> Vec<String> {
    backlog(name, text).tasks.into_iter().flat_map(|task| task.source).collect()
}

#[test]
fn a_checklist() {
    let backlog = backlog("a.md", CHECKLIST);
    assert_eq!(outline(&backlog), ["Parse `dates` P1 []", "Café menu P1 []", "Typed in haste P1 []"]);
    assert_eq!((&*backlog.tasks[0].body, backlog.skipped), ("Both forms.\n\n- [ ] ISO", 1));
}

#[test]
fn a_begun_item_is_open_and_a_struck_one_is_not() {
    let marked = "- [/] Begun\n- [ ] ~~Dropped~~\n- [✅] Done\n- [✔\u{fe0f}] Also\n- [ ] ~~a~~ or ~~b~~\n- [P] a legend";
    let backlog = backlog("a.md", marked);
    assert_eq!(outline(&backlog), ["Begun P1 []", "~~a~~ or ~~b~~ P1 []"]);
    assert_eq!(backlog.skipped, 3);
}

#[test]
fn a_long_first_line_is_kept_in_the_body() {
    let line = "长".repeat(600);
    let task = backlog("a.md", &format!("- [ ] {line}")).tasks.remove(0);
    assert_eq!((task.title.chars().count(), task.body), (201, line));
}

#[test]
fn a_table() {
    let backlog = backlog("a.csv", TABLE);
    assert_eq!(outline(&backlog), ["Café menu P2 auto []", "Add login P0 medium [0]"]);
    assert_eq!(backlog.tasks[1].body, "Two lines,\nwith \"quotes\"");
    assert_eq!(backlog.tasks[1].scope, ["src/{a,b}.rs", "docs"]);
}

#[test]
fn a_table_as_a_spreadsheet_saves_it() {
    let saved = "\
sep=;
Task;;;

 ID ;Status;TITLE;Description;Complexity;Priority;Files;Depends On;Owner;
1;To Do;Add login ;\"Two lines,\nwith \"\"quotes\"\"\";MEDIUM;High;src/{a,b}.rs|docs;#2 3.0;me;
;;;;;;;;;

2;;Café menu;;Auto;p2;-;N/A
3;Closed;Old work;;?;P9
";
    let expected = Backlog { ignored_columns: vec!["Owner".into()], ..backlog("a.csv", TABLE) };
    assert_eq!(backlog("a.csv", saved), expected);
    assert_eq!(backlog("A.TSV", &saved.replace(';', "\t")), expected);
    let by_title = backlog("a.csv", "title,after\nLast,\"one, two\"\n\"One, two\",");
    assert_eq!(outline(&by_title), ["One, two P1 []", "Last P1 [0]"]);
}

#[test]
fn a_lone_column_is_read_past_stray_delimiters_and_fences() {
    for saved in ["title;\nOne;\nTwo;", "```csv\ntitle\nOne\nTwo\n```"] {
        assert_eq!(outline(&backlog("a.csv", saved)), ["One P1 []", "Two P1 []"], "{saved}");
    }
}

#[test]
fn tables_as_trackers_export_them() {
    let jira = "\
Summary,Issue key,Issue id,Status,Priority,Inward issue link (Blocks),Inward issue link (Blocks)
Pay,SHOP-3,1003,Code Review,Major,SHOP-1,SHOP-2
Cart,SHOP-1,1001,To Do,Trivial,,
Stock,SHOP-2,1002,In QA,P3,,";
    assert_eq!(outline(&backlog("a.csv", jira)), ["Cart P2 []", "Stock P2 []", "Pay P1 [0, 1]"]);
    let asana = "Task ID,Created At,Completed At,Name\n11,2025-01-02,2025-02-03,Old\n12,2025-01-02,,New";
    assert_eq!(outline(&backlog("a.csv", asana)), ["New P1 []"]);
}

#[test]
fn github_issues() {
    let backlog = backlog("a.json", ISSUES);
    assert_eq!(outline(&backlog), ["Docs P2 []", "Crash P0 medium [0]"]);
    assert_eq!(backlog.tasks[1].body, "a\nb");
    assert_eq!(read("a.json", ISSUES.replace("P2", "P3").as_bytes()).as_ref(), Ok(&backlog));
    assert_eq!(keys("a.json", ISSUES), keys("a.json", &ISSUES.replace("Crash", "Retitled")));
}

#[test]
fn task_master_with_and_without_tags() {
    let untagged = backlog("tasks.json", TASK_MASTER);
    assert_eq!(outline(&untagged), ["Core P0 hard []", "Screen P2 [0]"]);
    assert_eq!(untagged.tasks[0].body, "What\n\nHow\n\nTest strategy: Run it\n\n- [x] A\n\n- [ ] B\n  b");
    assert_eq!(backlog("tasks.json", &format!(r#"{{"master": {TASK_MASTER}}}"#)), untagged);
    let two_tags = backlog("tasks.json", &format!(r#"{{"master": {TASK_MASTER}, "next": {TASK_MASTER}}}"#));
    assert_eq!(outline(&two_tags)[3], "Screen P2 [2]");
}

#[test]
fn spec_kit_runs_in_order_but_for_parallel_neighbours() {
    let backlog = backlog("tasks.md", SPEC_KIT);
    assert_eq!(
        outline(&backlog),
        ["Schema P1 []", "Lint P1 [0]", "Album P1 [1]", "Photo P1 [0, 1]", "Service P1 [2, 3]"]
    );
    assert_eq!(backlog.tasks[2].body, "From Tasks: Albums / Phase 2 / T004");
    assert_eq!(keys("tasks.md", SPEC_KIT), keys("tasks.md", &SPEC_KIT.replace("T00", "T01")));
    assert_ne!(keys("tasks.md", SPEC_KIT), keys("tasks.md", &SPEC_KIT.replace("Albums", "Search")));
}

#[test]
fn spec_kit_keeps_phases_apart_and_reads_no_note_as_a_cycle() {
    let phases =
        "## One\n### Tasks\n- [ ] T001 [P] A\n  T002 depends on T001\n## Two\n### Tasks\n- [ ] T002 [P] B";
    assert_eq!(outline(&backlog("tasks.md", phases)), ["A P1 []", "B P1 [0]"]);
}

#[test]
fn how_a_file_is_saved_or_named_changes_nothing() {
    for (name, text) in SAMPLES {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &wide, text.replace('\n', "\r").as_bytes(), text.trim().as_bytes()]
        {
            assert_eq!(read(name, bytes), Ok(backlog(name, text)));
            assert_eq!(read("-", bytes), Ok(backlog(name, text)));
        }
    }
}

#[test]
fn keys_survive_reordering_ticking_and_additions() {
    let [one, twin, other_twin] = keys("a.md", "- [ ] One\n- [ ] Twin\n- [ ] Twin").try_into().unwrap();
    assert_ne!(twin, other_twin);
    assert_eq!(keys("a.md", "- [ ] Café"), keys("a.csv", "title\nCafe\u{301}"));
    assert_eq!(keys("b.md", "- [ ] New\n- [x] Twin\n- [ ] Twin\n* [ ]  ONE ")[1..], [other_twin, one]);
    assert_ne!(keys("a.csv", "id,title\n1,One"), keys("a.csv", "id,title\n1,Another"));
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    let cases = [
        ("a.csv", "title,priority\n\"a\nb\",1\n\nc,soon", "row 4: `soon` is not a priority"),
        ("a.csv", "title,complexity\na,epic", "row 2: `epic` is not a complexity"),
        ("a.csv", "title,status\na,hmm", "row 2: `hmm` does not say whether"),
        ("a.csv", "title,body\n,b", "row 2: it has no title"),
        ("a.csv", "title\nthis, that", "row 2: it has more cells than the header"),
        ("a.csv", "title\na\n\"b\nc\n", "row 3: a quote is opened and never closed"),
        ("a.csv", "title,scope\na,../x", "row 2: the scope `../x` is not inside"),
        ("a.csv", "title,deps\na,9", "row 2: it depends on `9`, which is not"),
        (
            "a.csv",
            "id,title,deps\n1,a\n1,b\n2,c,1",
            "row 4: it depends on `1`, which is the id or the title of several",
        ),
        ("a.csv", "title,deps,state\na,b\nb,,deferred", "row 2: it depends on `b`, which is deferred"),
        ("a.csv", "title,deps\na,b\nb,c\nc,b", "row 3: its dependencies form a cycle: `b`, `c`"),
        ("a.csv", "a,b\n1,2", "none of the first 20 rows is a header"),
        ("a.md", "- [ ] a\n- [~] b", "line 2: `[~]` does not say whether"),
        ("a.md", "- milk", "the file has no checklist items"),
        ("a.md", "\n- [ ] T001 a (depends on T009)", "line 2: it depends on `T009`"),
        ("a.json", "[{\"number\": 1}]", "item 1: it has no title"),
        ("a.json", "[{\"title\": {}}]", "item 1: `title` must be text"),
        ("a.json", "{\"x\": {\"tasks\": [3]}}", "item 1 of tag `x`: it is not a JSON object"),
        ("a.json", "[{", "the file is not valid JSON: EOF"),
        ("a.json", "{}", "the JSON is neither"),
    ];
    for (name, text, expected) in cases {
        let error = Language::English.say(&read(name, text.as_bytes()).expect_err(text));
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn the_longest_chain_is_read_and_anything_larger_is_refused() {
    let rows: String = (1..MAX_ITEMS).map(|id| format!("{id},t{id},{}\n", id + 1)).collect();
    let table = format!("id,title,deps\n{rows}{MAX_ITEMS},first\n");
    let tasks = backlog("a.csv", &table).tasks;
    assert_eq!((tasks.len(), &*tasks[0].title), (MAX_ITEMS, "first"));
    assert_eq!(read("a.csv", format!("{table}0,more").as_bytes()).unwrap_err().key, "backlog.too_many");
    assert_eq!(read("a.md", &vec![b' '; MAX_FILE_BYTES + 1]).unwrap_err().key, "backlog.too_large");
}
