//! Modules and their items: what makes a breakdown sound, and what survives when it changes.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use super::{Forge, Lane, Phase, PlannedItem, PlannedModule, Rounds};
use crate::{Argument, CommitId, Message, Scope, message, unordered};

const MAX_MODULES: usize = 200;
const MAX_ITEMS: usize = 2000;
const MAX_NAME_CHARS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    /// The modules it names, and those that its items' dependencies are in.
    pub deps: Vec<String>,
    pub items: Vec<Item>,
    pub stage: ModuleStage,
    /// The task that builds or reviews it.
    pub lane: Lane,
    pub review: Rounds,
    /// The items that the implementer's next run is for.
    pub assigned: Vec<String>,
    pub feedback: Vec<String>,
    /// The target when it was first built. Its brief's module layer is read from there, and so never changes.
    pub first_base: Option<CommitId>,
    pub landings: Vec<CommitId>,
    /// What did not block its last landing, for its reviewer to know: size and weakened tests.
    pub caveats: Vec<Message>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ModuleStage {
    #[default]
    Waiting,
    Building,
    /// It has landed, and is locked until its review passes or sends it back.
    Reviewing,
    Passed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Item {
    #[serde(flatten)]
    pub plan: PlannedItem,
    #[serde(default)]
    pub status: ItemStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ItemStatus {
    #[default]
    Pending,
    InProgress,
    Done,
}

pub fn decisions_file(module: &str) -> String {
    format!("docs/decisions/{module}.md")
}

pub fn test_results_file(module: &str) -> String {
    format!("docs/test-results/{module}.json")
}

impl PlannedItem {
    pub fn scope(&self) -> Scope {
        Scope::parse(&self.files).unwrap_or_default()
    }
}

impl Module {
    pub(super) fn phase(&self) -> Phase {
        if self.stage == ModuleStage::Reviewing { Phase::ModuleReview } else { Phase::Build }
    }

    /// What it holds while it is built. `.gitignore` is allowed but not held, or no two could be built together.
    pub(super) fn globs(&self) -> Vec<String> {
        let files = self.items.iter().flat_map(|item| item.plan.files.iter().cloned());
        let records = [decisions_file(&self.name), test_results_file(&self.name)];
        files.chain(records).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn ids(&self, status: ItemStatus) -> Vec<String> {
        self.items.iter().filter(|item| item.status == status).map(|item| item.plan.id.clone()).collect()
    }

    pub(super) fn has_pending(&self) -> bool {
        self.items.iter().any(|item| item.status == ItemStatus::Pending)
    }

    pub(super) fn restate(&mut self, from: ItemStatus, to: ItemStatus) {
        self.items.iter_mut().filter(|item| item.status == from).for_each(|item| item.status = to);
    }

    /// The items that an id names, or else that a file belongs to.
    pub(super) fn owners(&self, id: Option<&str>, file: Option<&str>) -> Vec<String> {
        let ids = |test: &dyn Fn(&PlannedItem) -> bool| -> Vec<String> {
            self.items.iter().filter(|item| test(&item.plan)).map(|item| item.plan.id.clone()).collect()
        };
        match (ids(&|item| Some(&*item.id) == id), file) {
            (named, Some(file)) if named.is_empty() => {
                ids(&|item| item.scope().matcher()(file.trim_start_matches("./")))
            }
            (named, _) => named,
        }
    }

    /// Makes these items pending, or all if none is named.
    pub(super) fn reopen(&mut self, ids: &[String]) {
        let reopened = self.items.iter_mut().filter(|item| ids.is_empty() || ids.contains(&item.plan.id));
        reopened.for_each(|item| item.status = ItemStatus::Pending);
        self.stage = ModuleStage::Waiting;
    }
}

impl Forge {
    /// Takes a new breakdown. An item that is as it was keeps its status, so that built work is not paid for twice.
    pub(super) fn replan(&mut self, planned: Vec<PlannedModule>) {
        let owners: HashMap<String, String> = (planned.iter())
            .flat_map(|module| module.tasks.iter().map(|item| (item.id.clone(), module.name.clone())))
            .collect();
        let mut earlier: HashMap<String, Module> =
            self.modules.drain(..).map(|module| (module.name.clone(), module)).collect();
        for PlannedModule { name, deps, tasks } in planned {
            let mut module = earlier.remove(&name).unwrap_or_default();
            let implied = tasks.iter().flat_map(|item| &item.deps).filter_map(|id| owners.get(id).cloned());
            let deps: BTreeSet<String> = deps.into_iter().chain(implied).filter(|dep| *dep != name).collect();
            let keep = |plan: PlannedItem| {
                let same = module.items.iter().find(|item| item.plan == plan);
                Item { status: same.map(|item| item.status).unwrap_or_default(), plan }
            };
            module.items = tasks.into_iter().map(keep).collect();
            (module.name, module.deps) = (name, deps.into_iter().collect());
            match module.stage {
                ModuleStage::Passed if module.has_pending() => module.stage = ModuleStage::Waiting,
                ModuleStage::Waiting if !module.has_pending() => module.stage = ModuleStage::Reviewing,
                _ => {}
            }
            self.modules.push(module);
        }
    }
}

/// A module's name becomes part of two file names.
pub(super) fn validate_name(name: &str) -> Result<(), Message> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.chars().all(is_plain);
    if fits && name == name.trim() && !name.starts_with('.') {
        return Ok(());
    }
    Err(message!("forge_invalid.module_name", name = name, most = MAX_NAME_CHARS))
}

pub(super) fn validate_modules(modules: &[PlannedModule]) -> Result<(), Message> {
    let items: Vec<&PlannedItem> = modules.iter().flat_map(|module| &module.tasks).collect();
    if modules.is_empty() || modules.len() > MAX_MODULES || items.len() > MAX_ITEMS {
        return Err(message!("forge_invalid.size", modules = MAX_MODULES, tasks = MAX_ITEMS));
    }
    for module in modules {
        validate_name(&module.name)?;
        if module.tasks.is_empty() {
            return Err(message!("forge_invalid.empty_module", name = &module.name));
        }
    }
    for item in &items {
        if item.id.is_empty() || item.description.trim().is_empty() || item.files.is_empty() {
            return Err(message!("forge_invalid.incomplete_task", id = &item.id));
        }
        Scope::parse(&item.files)?;
    }
    validate_order(&modules.iter().map(|module| (&*module.name, &*module.deps)).collect::<Vec<_>>())?;
    validate_order(&items.iter().map(|item| (&*item.id, &*item.deps)).collect::<Vec<_>>())
}

/// Names are unique, and each comes after all that it depends on.
fn validate_order(entries: &[(&str, &[String])]) -> Result<(), Message> {
    // Two names that differ only in case are one file on some systems.
    let mut seen = BTreeSet::new();
    if let Some((name, _)) = entries.iter().find(|(name, _)| !seen.insert(name.to_lowercase())) {
        return Err(message!("forge_invalid.twice", name = name));
    }
    let positions: HashMap<&str, usize> =
        entries.iter().zip(0..).map(|((name, _), at)| (*name, at)).collect();
    let mut edges = Vec::new();
    for (name, deps) in entries {
        let position = |dep: &String| {
            let unknown = || message!("forge_invalid.unknown_dependency", name = name, dep = dep);
            positions.get(&**dep).copied().ok_or_else(unknown)
        };
        edges.push(deps.iter().map(position).collect::<Result<Vec<_>, _>>()?);
    }
    if let stuck @ [_, ..] = &unordered(&edges)[..] {
        return Err(message!(
            "forge_invalid.cycle",
            names = Argument::list(stuck.iter().map(|&at| entries[at].0))
        ));
    }
    let late =
        edges.iter().enumerate().find_map(|(at, deps)| Some((at, *deps.iter().find(|dep| **dep > at)?)));
    late.map_or(Ok(()), |(at, dep)| {
        Err(message!("forge_invalid.order", name = entries[at].0, dep = entries[dep].0))
    })
}
