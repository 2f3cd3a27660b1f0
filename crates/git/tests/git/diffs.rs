use std::io;

use maestro_git::Patch;
use maestro_rules::{CommitId, DiffStat, FileStatus};

use crate::rig::{Rig, paths};

#[test]
fn a_summary_and_a_patch_tell_what_the_branch_alone_changed() {
    let (rig, repository) = Rig::after("seq 50 >long; echo '*.gen linguist-generated' >src/.gitattributes");
    let script = r#"echo A >a; chmod +x a; rm b; mv long 任务; echo 51 >>任务; printf '\0' >"$(printf 'x\ny')"
        seq 3 >src/x.gen; rm src/c; ln -s x.gen src/c"#;
    let head = rig.task(&repository, 1, script).commit_all("work").unwrap().head;
    let diff = repository.diff(&rig.commit("touch unrelated"), &head).unwrap();
    let (summary, patch) =
        diff.inspect(0, |summary, patch| Ok((summary, io::read_to_string(patch)?))).unwrap();
    assert_eq!(diff.summary().unwrap(), summary);
    let rows: Vec<_> = summary
        .files
        .iter()
        .map(|file| (&*file.path, file.status, file.added, file.removed, file.binary, file.generated))
        .collect();
    assert_eq!(
        rows,
        [
            ("a", FileStatus::Modified, 1, 1, false, false),
            ("b", FileStatus::Deleted, 0, 1, false, false),
            ("src/c", FileStatus::Modified, 1, 1, false, false),
            ("src/x.gen", FileStatus::Added, 3, 0, false, true),
            ("x\ny", FileStatus::Added, 0, 0, true, false),
            ("任务", FileStatus::Renamed, 1, 0, false, false),
        ]
    );
    assert_eq!(summary.names(|file| file.old_path.is_some()), paths(&["long", "任务"]));
    assert_eq!(summary.files[5].old_path, Some("long".into()));
    assert_eq!(DiffStat::of(&summary.files), DiffStat { files: 6, added: 6, removed: 3 });
    assert!(
        patch.starts_with("diff --git a/a b/a\n") && patch.ends_with("@@ -50,0 +51 @@\n+51\n"),
        "{patch}"
    );
}

#[test]
fn a_patch_is_limited_to_files_and_says_when_it_is_cut() {
    let (rig, repository) = Rig::new();
    let head = rig.task(&repository, 1, "seq 200000 >big; echo x >'*'").commit_all("work").unwrap().head;
    let diff = repository.diff(&repository.target_tip().unwrap(), &head).unwrap();
    let print = |files: &[&str], most_bytes| {
        let mut out = Vec::new();
        (
            diff.patch(Patch { files: &paths(files), context: 3, most_bytes }, &mut out).unwrap(),
            out.len() as u64,
        )
    };
    assert_eq!(print(&[], 1000), (true, 1000));
    let (_, whole) = print(&["*"], 1000);
    assert_eq!([print(&["*"], whole), print(&["*"], whole - 1)], [(false, whole), (true, whole - 1)]);
}

#[test]
fn an_error_is_never_an_empty_diff() {
    let (rig, repository) = Rig::new();
    let tip = repository.target_tip().unwrap();
    assert_eq!(repository.diff(&tip, &tip).unwrap().inspect(0, |summary, _| Ok(summary.files)).unwrap(), []);
    assert!(repository.diff(&tip, &CommitId::new("1".repeat(40))).is_err());
    let head = rig.task(&repository, 1, "echo lost >a").commit_all("work").unwrap().head;
    rig.sh("rm -f .git/objects/$(git rev-parse task/1:a | sed 's,..,&/,')");
    let diff = repository.diff(&tip, &head).unwrap();
    assert!(diff.summary().is_err());
    assert!(diff.inspect(0, |_, _| Ok(())).is_err());
    assert!(diff.patch(Patch { files: &[], context: 3, most_bytes: 999 }, &mut io::sink()).is_err());
}

#[test]
fn a_large_summary_is_counted_once_and_still_follows_the_targets_attributes() {
    let (rig, repository) = Rig::new();
    let script = "for n in $(seq 200); do echo $n >$n.txt; done";
    let head = rig.task(&repository, 1, script).commit_all("work").unwrap().head;
    let diff = || repository.diff(&repository.target_tip().unwrap(), &head).unwrap();
    let inspected = diff().inspect(0, |summary, _| Ok(summary)).unwrap();
    rig.commit("echo '*.txt binary' >.gitattributes");
    assert!(diff().summary().unwrap().files.iter().all(|file| file.binary));

    // Git could not count again without this object.
    rig.commit("rm .gitattributes");
    rig.sh(&format!("rm -f .git/objects/$(git rev-parse {head}:200.txt | sed 's|..|&/|')"));
    assert_eq!(diff().summary().unwrap(), inspected);
}
