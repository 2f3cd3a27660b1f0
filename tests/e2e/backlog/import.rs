//! A backlog file becomes tasks.

use maestro_api::{ImportResponse, TaskSummary};
use maestro_rules::{Status, TaskId};

use super::UNATTENDED;
use crate::rig::{Rig, assert_contains, text, write};

#[test]
fn an_import_is_all_or_none_can_be_tried_first_and_adds_nothing_twice() {
    let rig = Rig::new(UNATTENDED);
    let file = text(&rig.path("backlog.csv"));
    let save = |rows: &str| write(file.as_ref(), &format!("\u{feff}id,title,deps,complexity\r\n{rows}"));
    let count = || rig.json::<Vec<TaskSummary>>(&["list"]).len();
    for (rows, cause) in
        [("a,Roof,b,\r\nb,Walls,a,\r\n", "cycle"), ("a,Roof,,\r\nb,Walls,,enormous\r\n", "enormous")]
    {
        save(rows);
        assert_contains(&rig.refused(&["import", &file]), cause);
    }
    save("a,Roof,b,\r\nb,Walls,,\r\n");
    let tried: ImportResponse = rig.json(&["import", &file, "--dry-run"]);
    assert_eq!((tried.added.len(), tried.unattended, count()), (2, 2, 0));

    rig.ok(&["import", &file]);
    assert_eq!(rig.statuses_at_rest(), [Status::Done; 2]);
    assert_eq!(rig.merges(), ["Merge task 1: Walls", "Merge task 2: Roof"]);

    save("b,Walls,,\r\nc,Chimney,a,medium\r\na,Roof,b,\r\n");
    let again: ImportResponse = rig.json(&["import", &file, "--hold"]);
    assert_eq!(
        (again.known, again.unattended, &again.added[0].deps[..], count()),
        (2, 0, &[TaskId(2)][..], 3)
    );
}
