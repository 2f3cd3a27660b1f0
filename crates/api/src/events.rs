//! Reads the daemon's server-sent events, and goes on where it left off after a restart.

use std::io::{BufRead, BufReader};

use ureq::BodyReader;
use ureq::http::Method;

use crate::client::{decode, retrying};
use crate::{ACTIVITY_EVENT, ActivityNotification, Client, ClientError, EventNotification};

#[derive(Clone, Debug, PartialEq)]
pub enum Notification {
    Event(Box<EventNotification>),
    Activity(ActivityNotification),
}

/// A stream that is followed ends only with an error.
pub struct Events {
    client: Client,
    path: String,
    follows: bool,
    last_event: Option<u64>,
    stream: BufReader<BodyReader<'static>>,
}

impl Events {
    pub(crate) fn open(client: Client, path: String, follows: bool) -> Result<Self, ClientError> {
        let stream = connect(&client, &path, None)?;
        Ok(Self { client, path, follows, last_event: None, stream })
    }

    fn receive(&mut self) -> Result<Option<Notification>, ClientError> {
        loop {
            match read_notification(&mut self.stream) {
                Ok(None) if !self.follows => return Ok(None),
                Ok(None) | Err(ClientError::Lost(_)) => {
                    self.stream = connect(&self.client, &self.path, self.last_event)?;
                }
                Ok(Some(Notification::Event(event))) => {
                    self.last_event = Some(event.id);
                    return Ok(Some(Notification::Event(event)));
                }
                other => return other,
            }
        }
    }
}

impl Iterator for Events {
    type Item = Result<Notification, ClientError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.receive().transpose()
    }
}

fn connect(
    client: &Client,
    path: &str,
    after: Option<u64>,
) -> Result<BufReader<BodyReader<'static>>, ClientError> {
    retrying(|| client.send(Method::GET, path, &[], after)).map(|body| BufReader::new(body.into_reader()))
}

/// `None` at the end of the stream. An event that is cut short there does not count.
fn read_notification(stream: &mut impl BufRead) -> Result<Option<Notification>, ClientError> {
    let (mut name, mut data) = (String::new(), String::new());
    for line in stream.lines() {
        let line = line.map_err(ClientError::lost)?;
        match line.split_once(':') {
            Some(("event", value)) => value.trim().clone_into(&mut name),
            Some(("data", value)) => data.push_str(value),
            None if line.is_empty() => match (name.as_str(), data.as_bytes()) {
                (_, []) => name.clear(),
                ("", data) => return Ok(Some(Notification::Event(decode(data)?))),
                (ACTIVITY_EVENT, data) => return Ok(Some(Notification::Activity(decode(data)?))),
                _ => (name, data) = Default::default(),
            },
            _ => {}
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_unknown_events_and_a_cut_off_event_are_passed_over() {
        let mut stream = concat!(
            ": keep-alive\n\nevent: other\ndata: 1\n\n",
            "event: activity\ndata: {\"project\":1,\"task\":2,\"run\":3,\"text\":\"a: b\"}\n\n",
            "id: 7\ndata: {\"id\":7,\"at\":0,\"project\":1,\"task\":2,\"type\":\"task_edited\"}\n\n",
            "id: 8\ndata: {\"id\":8,",
        )
        .as_bytes();
        let mut next = || read_notification(&mut stream).unwrap();
        assert!(matches!(next(), Some(Notification::Activity(activity)) if activity.text == "a: b"));
        assert!(matches!(next(), Some(Notification::Event(event)) if event.id == 7));
        assert_eq!(next(), None);
    }
}
