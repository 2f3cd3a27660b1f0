use maestro_api::{Client, EventsQuery, Notification, TaskView};
use maestro_rules::{Kind, ReviewResult, TaskId, What};

use crate::context::Context;
use crate::exit::Result;
use crate::render::task;

#[derive(serde::Serialize)]
struct Shown {
    #[serde(flatten)]
    task: TaskView,
    /// Of one of forge's reviews, which judge no commit and so belong to no attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ReviewResult>,
}

pub fn run(context: &Context, id: TaskId) -> Result {
    let client = context.client()?;
    let task = client.task(id)?;
    let review = if matches!(task.kind, Kind::Consultation { .. }) { last_review(client, id)? } else { None };
    context.answer(&Shown { task, review }, |shown| task::full(&shown.task, shown.review.as_ref()))
}

fn last_review(client: &Client, id: TaskId) -> Result<Option<ReviewResult>> {
    let query = EventsQuery { task: Some(id), after: Some(0), follow: Some(false), ..EventsQuery::default() };
    let mut last = None;
    for heard in client.events(&query)? {
        if let Notification::Event(news) = heard?
            && let What::ReviewEnded { result } = news.event.what
        {
            last = Some(result);
        }
    }
    Ok(last)
}
