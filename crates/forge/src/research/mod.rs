//! Searches for similar products. A source that cannot be reached is recorded as not searched.

mod github;
mod http;
mod product_hunt;
mod sentinel;

use std::collections::HashSet;
use std::thread;

use maestro_rules::forge::{Competitor, Screening, Search, Source};
use maestro_rules::{Message, message};
use maestro_text::inert_line;

pub use sentinel::{Sentinel, built_in_sentinel, reported_level};

use self::http::Http;

/// For each query, from each source.
const RESULTS: usize = 3;
/// A README says what the product does near its start.
const MAX_TEXT_BYTES: usize = 6000;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Debug)]
pub struct Sources {
    pub github_url: String,
    pub github_token: Option<String>,
    pub product_hunt_url: String,
    /// Without one, Product Hunt is not searched.
    pub product_hunt_token: Option<String>,
}

/// A product as its source describes it, not yet screened.
struct Listing {
    name: String,
    url: String,
    text: String,
}

/// What one source has given so far, so that no product is fetched twice.
#[derive(Default)]
struct Gathering {
    seen: HashSet<String>,
    listings: Vec<Listing>,
}

/// One search for each source and query.
pub fn research(sources: &Sources, queries: &[String], sentinel: &Sentinel<'_>) -> Vec<Search> {
    let github = Http::new(&sources.github_url, sources.github_token.as_deref());
    let product_hunt = Http::new(&sources.product_hunt_url, sources.product_hunt_token.as_deref());
    let on_product_hunt = |query: &str, gathering: &mut Gathering| match sources.product_hunt_token {
        Some(_) => product_hunt::search(&product_hunt, query, gathering),
        None => Err(message!("research.no_token")),
    };
    thread::scope(|scope| {
        let second = scope.spawn(|| search_all(Source::ProductHunt, queries, sentinel, on_product_hunt));
        let first =
            search_all(Source::GitHub, queries, sentinel, |query, into| github::search(&github, query, into));
        first.into_iter().chain(second.join().unwrap_or_default()).collect()
    })
}

/// After a fault the source is left alone: it is down, or has asked for that.
fn search_all(
    source: Source,
    queries: &[String],
    sentinel: &Sentinel<'_>,
    search: impl Fn(&str, &mut Gathering) -> Result<(), Message>,
) -> Vec<Search> {
    let (mut gathering, mut fault) = (Gathering::default(), None);
    let search_one = |query: &String| {
        fault = fault.take().or_else(|| search(query, &mut gathering).err());
        let found = gathering.listings.drain(..).map(|listing| screen(listing, source, sentinel)).collect();
        Search { source, query: query.clone(), fault: fault.clone(), found }
    };
    queries.iter().map(search_one).collect()
}

/// The sentinel reads exactly what an agent would: the name and address too.
fn screen(listing: Listing, source: Source, sentinel: &Sentinel<'_>) -> Competitor {
    let line = |text: String| inert_line(&text.chars().take(MAX_NAME_CHARS).collect::<String>());
    let (name, url, mut text) = (line(listing.name), line(listing.url), listing.text);
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    let screening = sentinel(&format!("{name}\n{url}\n\n{text}"), source);
    if screening == Screening::Dangerous {
        text.clear();
    }
    Competitor { name, url, screening, text }
}
