//! Product Hunt's GraphQL API. It cannot search posts by text, so a query finds a topic, and that its best posts.

use maestro_rules::{Message, message};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::Http;
use super::{Gathering, Listing, RESULTS};

const TOPICS: &str = "query($query: String) { topics(query: $query, first: 1) { edges { node { slug } } } }";
const POSTS: &str = "query($topic: String, $after: String) { posts(topic: $topic, order: VOTES, first: 5, after: $after) \
    { edges { node { name tagline description url } } pageInfo { hasNextPage endCursor } } }";
const MAX_PAGES: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    edges: Vec<Edge<T>>,
    page_info: Option<PageInfo>,
}

#[derive(Deserialize)]
struct Edge<T> {
    node: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Topic {
    slug: String,
}

#[derive(Deserialize)]
struct Post {
    name: String,
    tagline: String,
    description: Option<String>,
    url: String,
}

pub(super) fn search(http: &Http<'_>, query: &str, gathering: &mut Gathering) -> Result<(), Message> {
    let topics: Connection<Topic> = ask(http, "topics", TOPICS, json!({ "query": query }))?;
    let Some(topic) = topics.edges.first() else { return Ok(()) };
    let mut after = None;
    for _ in 0..MAX_PAGES {
        let posts: Connection<Post> =
            ask(http, "posts", POSTS, json!({ "topic": topic.node.slug, "after": after }))?;
        for Edge { node: Post { name, tagline, description, url } } in posts.edges {
            if gathering.listings.len() < RESULTS && gathering.seen.insert(url.clone()) {
                let text = format!("{tagline}\n\n{}", description.unwrap_or_default());
                gathering.listings.push(Listing { name, url, text });
            }
        }
        after = posts.page_info.filter(|page| page.has_next_page).and_then(|page| page.end_cursor);
        if after.is_none() || gathering.listings.len() == RESULTS {
            break;
        }
    }
    Ok(())
}

/// GraphQL reports most faults inside a successful reply.
fn ask<T: DeserializeOwned>(
    http: &Http<'_>,
    field: &str,
    query: &str,
    variables: Value,
) -> Result<T, Message> {
    let reply: Value = http.post(&json!({ "query": query, "variables": variables }))?.json()?;
    match &reply["errors"][0] {
        Value::Null => {
            T::deserialize(&reply["data"][field]).map_err(|cause| message!("research.garbled", cause = cause))
        }
        error if error["error"] == "rate_limit_reached" => Err(message!("research.rate_limited")),
        _ => Err(message!("research.query_refused")),
    }
}
