//! Forge with an agent that takes no time, so that all that is timed is Maestro's own.

use crate::maestro::Maestro;
use crate::site::Site;
use crate::timing::{median_of, show, table, time};

const PRODUCT: &str = include_str!("../../tests/e2e/forge/product.sh");

pub fn measure() {
    let site = Site::new(0);
    let agent = format!(
        "PROMPT=$TMPDIR/prompt; cat > $PROMPT; MODULES='a b c d e f g h'\n{PRODUCT}\n\
         case $MAESTRO_STEP in *-review) verdict ;; *) $MAESTRO_STEP ;; esac\n"
    );
    let maestro = Maestro::with_agent(&site, &agent, "concurrency = 4");
    let once = |args: &[&str]| time(|| drop(maestro.run(args)));
    let times = [
        ("To the pause on the features", once(&["forge", "a CLI that splits bills", "--no-research"])),
        ("To the pause on the architecture", once(&["forge", "continue"])),
        ("Eight modules built and reviewed, to done", once(&["forge", "continue"])),
        ("`maestro forge status`", median_of(9, || drop(maestro.run(&["forge", "status"])))),
        ("`maestro forge analyze`", median_of(9, || drop(maestro.run(&["forge", "analyze"])))),
    ];
    let status: serde_json::Value =
        serde_json::from_str(&maestro.run(&["--json", "forge", "status"])).unwrap();
    assert_eq!(status["phase"], "done");
    let mut rows = vec![vec![String::new(), "Time".to_owned()]];
    rows.extend(times.map(|(name, taken)| vec![name.to_owned(), show(taken)]));
    table("Forge", &rows);
}
