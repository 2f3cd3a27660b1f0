//! Turns items into tasks: gives each its key, looks up its dependencies and puts those first.

use std::collections::{BTreeSet, HashMap};

use maestro_rules::{Argument, Dependency, Message, NewTask, message, validate_title};
use unicode_normalization::UnicodeNormalization;

use crate::Backlog;
use crate::item::{Item, Status};

const MAX_DEPENDENCIES: usize = 200_000;

pub(crate) fn check_dependency_count(count: usize) -> Result<(), Message> {
    if count <= MAX_DEPENDENCIES {
        return Ok(());
    }
    Err(message!("backlog.too_many_dependencies", most = MAX_DEPENDENCIES))
}

pub(crate) fn link(items: Vec<Item>) -> Result<Backlog, Message> {
    let names = Names::of(&items);
    let (mut deps, mut count) = (Vec::new(), 0);
    for item in &items {
        let own = names.dependencies(item).map_err(|cause| item.error(cause))?;
        count += own.len();
        check_dependency_count(count)?;
        deps.push(own);
    }
    let keys = keys(&items);
    let task = |place: usize| {
        let item = &items[place];
        if item.title.trim().is_empty() {
            return Err(item.error(message!("backlog.no_title")));
        }
        Ok(NewTask {
            source: Some(keys[place].clone()),
            body: item.body.clone(),
            complexity: item.complexity,
            priority: item.priority,
            scope: item.scope.patterns().to_vec(),
            deps: deps[place].iter().map(|dep| Dependency::Source(keys[*dep].clone())).collect(),
            ..NewTask::titled(validate_title(&item.title).map_err(|cause| item.error(cause))?)
        })
    };
    let open = order(&items, &deps)?.into_iter().filter(|place| items[*place].status == Status::Open);
    let tasks = open.map(task).collect::<Result<Vec<_>, _>>()?;
    Ok(Backlog { skipped: items.len() - tasks.len(), tasks, ignored_columns: Vec::new() })
}

/// Without the differences of spacing, letter case and Unicode form that retyping or saving brings.
fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfkc().collect::<String>().to_lowercase()
}

/// A spreadsheet may turn `3` into `3.0`.
fn plain_id(id: &str) -> String {
    plain(id.trim().trim_start_matches('#').trim_end_matches(".0"))
}

/// Items of the same name are numbered. Finished ones count, so that ticking one renames no other.
fn keys(items: &[Item]) -> Vec<String> {
    let mut seen = HashMap::new();
    let key = |item: &Item| {
        let key = item
            .key
            .clone()
            .unwrap_or_else(|| format!("title:{}:{}", plain(&item.group), plain(&item.title)));
        match *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => key,
            count => format!("{count}:{key}"),
        }
    };
    items.iter().map(key).collect()
}

/// For a group and a name, the place of the item that has it, or `None` if several do.
type Index<'a> = HashMap<(&'a str, String), Option<usize>>;

struct Names<'a> {
    items: &'a [Item],
    ids: Index<'a>,
    titles: Index<'a>,
}

impl<'a> Names<'a> {
    fn of(items: &'a [Item]) -> Self {
        let index = |name: fn(&Item) -> String| {
            let mut index = Index::new();
            for (place, item) in items.iter().enumerate() {
                index
                    .entry((&*item.group, name(item)))
                    .and_modify(|only| *only = None)
                    .or_insert(Some(place));
            }
            index.retain(|(_, name), _| !name.is_empty());
            index
        };
        Self { items, ids: index(|item| plain_id(&item.id)), titles: index(|item| plain(&item.title)) }
    }

    fn find(&self, group: &'a str, name: &str) -> Option<Option<usize>> {
        self.ids.get(&(group, plain_id(name))).or_else(|| self.titles.get(&(group, plain(name)))).copied()
    }

    /// The names in a cell. A title may itself hold commas and spaces, so it is split no further than needed.
    fn split(&self, group: &'a str, cell: &'a str) -> Vec<&'a str> {
        let is_known = |name: &str| self.find(group, name).is_some();
        if is_known(cell) {
            return vec![cell];
        }
        let parts = cell.split([',', ';', '|', '\n', '，', '、']).map(str::trim);
        let split_part = |part: &'a str| {
            let is_list = !is_known(part) && part.split_whitespace().all(is_known);
            if is_list { part.split_whitespace().collect() } else { vec![part] }
        };
        parts.flat_map(split_part).collect()
    }

    /// The places of the open items that an open item waits for.
    fn dependencies(&self, item: &'a Item) -> Result<BTreeSet<usize>, Message> {
        let mut places: BTreeSet<usize> = item.follows.iter().copied().collect();
        let cells = item.deps.iter().filter(|_| item.status == Status::Open);
        for name in cells.flat_map(|cell| self.split(&item.group, cell)) {
            let place = self
                .find(&item.group, name)
                .ok_or_else(|| message!("backlog.unknown_dependency", name = name))?
                .ok_or_else(|| message!("backlog.ambiguous_dependency", name = name))?;
            match self.items[place].status {
                Status::Open => places.extend([place]),
                Status::Finished => {}
                Status::Deferred => return Err(message!("backlog.deferred_dependency", name = name)),
            }
        }
        Ok(places)
    }
}

/// Every place, each after its dependencies.
fn order(items: &[Item], deps: &[BTreeSet<usize>]) -> Result<Vec<usize>, Message> {
    #[derive(Clone, Copy)]
    enum Visit {
        Due,
        Begun,
        Over,
    }
    let (mut visits, mut order) = (vec![Visit::Due; items.len()], Vec::new());
    for root in 0..items.len() {
        // An explicit stack, as a chain can be as long as the file.
        let mut path = Vec::new();
        let mut next = Some(root);
        while let Some(place) = next {
            match visits[place] {
                Visit::Due => {
                    visits[place] = Visit::Begun;
                    path.push((place, deps[place].iter().copied()));
                }
                Visit::Begun => {
                    let cycle = path.iter().map(|(step, _)| *step).skip_while(|step| *step != place);
                    let titles = Argument::list(cycle.map(|step| format!("`{}`", items[step].title)));
                    return Err(items[place].error(message!("backlog.cycle", titles = titles)));
                }
                Visit::Over => {}
            }
            next = None;
            while next.is_none()
                && let Some((step, rest)) = path.last_mut()
            {
                next = rest.next();
                if next.is_none() {
                    visits[*step] = Visit::Over;
                    order.push(*step);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
