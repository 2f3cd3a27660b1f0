//! GitHub's repository search, and each result's README.

use maestro_rules::{Message, message};
use serde::Deserialize;

use super::http::{Http, not_found};
use super::{Gathering, Listing, RESULTS};

const PER_PAGE: &str = "5";
const MAX_PAGES: u32 = 3;

#[derive(Deserialize)]
struct Page {
    /// The search ran out of time.
    #[serde(default)]
    incomplete_results: bool,
    items: Vec<Repository>,
}

#[derive(Deserialize)]
struct Repository {
    full_name: String,
    html_url: String,
    description: Option<String>,
}

/// Turns the page when results are known already or have no README.
pub(super) fn search(http: &Http<'_>, query: &str, gathering: &mut Gathering) -> Result<(), Message> {
    for number in 1..=MAX_PAGES {
        let parameters = [("q", query), ("per_page", PER_PAGE), ("page", &number.to_string())];
        let reply = http
            .get("/search/repositories", &parameters, "application/vnd.github+json")?
            .ok_or_else(not_found)?;
        let page: Page = reply.json()?;
        if page.incomplete_results && page.items.is_empty() {
            return Err(message!("research.incomplete"));
        }
        for Repository { full_name: name, html_url: url, description } in page.items {
            if !is_repository_name(&name) || !gathering.seen.insert(name.clone()) {
                continue;
            }
            if let Some(readme) =
                http.get(&format!("/repos/{name}/readme"), &[], "application/vnd.github.raw+json")?
            {
                let text = format!("{}\n\n{}", description.unwrap_or_default(), readme.text);
                gathering.listings.push(Listing { name, url, text: text.trim().to_owned() });
            }
            if gathering.listings.len() == RESULTS {
                return Ok(());
            }
        }
        if !reply.has_next {
            break;
        }
    }
    Ok(())
}

/// It becomes part of a path that is requested with the person's token.
fn is_repository_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.contains(|c| c != '.') && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, repository)| is_plain(owner) && is_plain(repository))
}
