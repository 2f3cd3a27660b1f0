//! Forge with an agent that takes no time, so that all that is timed is Maestro's own.

use std::time::Duration;

use serde_json::{Value, json};

use crate::api::Api;
use crate::maestro::Maestro;
use crate::site::Site;
use crate::timing::{Figures, columns, median_of, show, time};

const PRODUCT: &str = include_str!("../../tests/e2e/forge/product.sh");
const IDEA: &str = "a CLI that splits bills";
const RUNS: usize = 9;

pub fn measure() {
    let sizes = [10, 1000, 10_000].map(|tasks| {
        let figures = [beside(tasks, by_commands), beside(tasks, by_routes)].concat();
        (format!("beside {tasks} tasks"), figures)
    });
    columns("Forge", sizes.into());
}

fn beside(tasks: usize, drive: fn(&Maestro<'_>) -> Vec<(&'static str, Duration)>) -> Figures {
    let site = Site::new(0);
    let agent = format!(
        "PROMPT=$TMPDIR/prompt; cat > $PROMPT; MODULES='a b c d e f g h'\n{PRODUCT}\n\
         case $MAESTRO_STEP in *-review) verdict ;; *) $MAESTRO_STEP ;; esac\n"
    );
    let maestro = Maestro::with_agent(&site, &agent, "concurrency = 4");
    maestro.import_held(tasks);
    drive(&maestro).into_iter().map(|(name, taken)| (name.to_owned(), show(taken))).collect()
}

fn by_commands(maestro: &Maestro<'_>) -> Vec<(&'static str, Duration)> {
    let run = |args: &[&str]| drop(maestro.run(&[&["forge"], args].concat()));
    let mut times = vec![
        ("`forge`, to the pause on the features", time(|| run(&[IDEA, "--no-research"]))),
        ("`forge continue`, to the pause on the architecture", time(|| run(&["continue"]))),
        ("`forge continue`: eight modules built and reviewed", time(|| run(&["continue"]))),
        ("`forge status`", median_of(RUNS, || run(&["status"]))),
        ("`forge analyze`", median_of(RUNS, || run(&["analyze"]))),
    ];
    let status: Value = serde_json::from_str(&maestro.run(&["--json", "forge", "status"])).unwrap();
    assert_eq!(status["phase"], "done");
    run(&[IDEA, "--no-research"]);
    times.push(("`forge abandon`", time(|| run(&["abandon"]))));
    times
}

fn by_routes(maestro: &Maestro<'_>) -> Vec<(&'static str, Duration)> {
    let (api, caller) = (Api::of(maestro), json!({"path": maestro.site.repo}));
    let forge = |method: &str, rest: &str| api.call(&format!("{method} /projects/1/forge{rest}"));
    let once = |call: &dyn Fn() -> Vec<u8>| {
        let taken = time(|| drop(call()));
        forge("POST", "/wait {}");
        taken
    };
    let often = |call: &dyn Fn() -> Vec<u8>| median_of(RUNS, || drop(call()));
    let wish = json!({"caller": caller, "wish": {"idea": IDEA, "research": false}});
    let started = once(&|| api.call(&format!("POST /forges {wish}")));
    let features = String::from_utf8(forge("GET", "/documents/features")).unwrap();
    vec![
        ("`POST /forges`", started),
        (
            "`POST /forges/open`",
            often(&|| api.call(&format!("POST /forges/open {}", json!({"caller": caller})))),
        ),
        ("`GET …/forge`", often(&|| forge("GET", ""))),
        ("`POST …/forge/wait`", often(&|| forge("POST", "/wait {}"))),
        ("`GET …/forge/documents/features`", often(&|| forge("GET", "/documents/features"))),
        (
            "`PUT …/forge/documents/features`",
            often(&|| forge("PUT", &format!("/documents/features {features}"))),
        ),
        ("`POST …/forge/analysis`", often(&|| forge("POST", "/analysis {}"))),
        ("`POST …/forge/continue`", once(&|| forge("POST", "/continue {}"))),
        ("`POST …/forge/abandon`", once(&|| forge("POST", "/abandon"))),
    ]
}
