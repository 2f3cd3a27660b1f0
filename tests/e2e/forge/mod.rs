//! Forge, from an idea to a product whose own tests pass. `product.sh` is what the scripted agent builds.

mod concurrency;
mod documents;
mod language;
mod programs;
mod recovery;
mod research;
mod reviews;
mod terminal;
mod walk_through;

use std::fs;

use maestro_rules::forge::{ForgeState, Phase};

use crate::rig::{Ran, Rig, write};

const PRODUCT: &str = include_str!("product.sh");
const START: [&str; 3] = ["forge", "a CLI that splits bills", "--no-research"];
const CONTINUE: [&str; 2] = ["forge", "continue"];

impl Rig {
    /// A registered repository without commits, and an agent that builds these modules without a fault.
    pub fn for_forge(modules: &str, settings: &str) -> Self {
        let mut rig = Self::empty();
        rig.git(&["init", "-q"]);
        rig.env.insert("MODULES".into(), modules.into());
        rig.script_product();
        rig.init(&format!("retry_backoff = '0s'\ngate_retries = 0\n{settings}"));
        rig
    }

    fn script_product(&self) {
        write(&self.path("agent/product.sh"), PRODUCT);
        ["clarify", "design", "breakdown", "implement"].into_iter().for_each(|step| self.plays(step, step));
        self.plays("review", "verdict");
    }

    /// As [`Self::script`], with the functions of `product.sh`.
    fn plays(&self, step: &str, script: &str) {
        self.script(step, &format!(". {:?}\n{script}", self.path("agent/product.sh")));
    }

    /// The output of a command that must end at a pause.
    #[track_caller]
    fn pauses(&self, args: &[&str]) -> String {
        let Ran { code, stdout, stderr } = self.run(args);
        assert_eq!(code, Some(3), "maestro {args:?}\n{stderr}{stdout}");
        stdout
    }

    /// Goes as far as the pause on the architecture.
    #[track_caller]
    fn designs(&self, flags: &[&str]) {
        self.pauses(&[&START, flags].concat());
        self.pauses(&CONTINUE);
    }

    #[track_caller]
    fn finishes(&self, args: &[&str]) -> String {
        let output = self.ok(args);
        assert_eq!(self.mirrored().phase, Phase::Done);
        output
    }

    #[track_caller]
    fn doc(&self, name: &str) -> String {
        fs::read_to_string(self.repo.join("docs").join(name)).unwrap()
    }

    fn save_doc(&self, name: &str, text: &str) {
        write(&self.repo.join("docs").join(name), text);
    }

    #[track_caller]
    fn mirrored(&self) -> ForgeState {
        serde_json::from_str(&self.doc("forge-state.json")).unwrap()
    }

    /// Every prompt of a step, over all its tasks, in order.
    fn prompts(&self, step: &str) -> Vec<String> {
        let of_task =
            |task| (1..=self.call_count(task, step)).map(move |call| self.prompt(task, step, call as u32));
        (1..60).flat_map(of_task).collect()
    }
}
