//! One POST, as ntfy or Slack reads it.

use std::time::Duration;

use maestro_config::Format;
use maestro_rules::{Message, message};
use maestro_text::escape_markup;
use serde_json::json;

use crate::Notice;

const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) fn post(address: &str, format: Format, Notice { title, body }: &Notice) -> Result<(), Message> {
    let request = maestro_https::client(TIMEOUT).post(address);
    let response = match format {
        // As a parameter, since a header would need a further encoding for anything but ASCII.
        Format::Ntfy => request.query("title", title).content_type("text/plain; charset=utf-8").send(body),
        Format::Slack => {
            let text = escape_markup(&format!("{title}\n{body}"));
            let body = json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
            request.content_type("application/json").send(body.to_string())
        }
    };
    // The library's own words are not passed on, as some quote the address.
    match response {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(message!("notify.refused", status = response.status().as_u16())),
        Err(ureq::Error::Timeout(_)) => Err(message!("notify.timed_out")),
        Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => Err(message!("notify.bad_address")),
        Err(error) if maestro_https::is_insecure(&error) => Err(message!("notify.untrusted")),
        Err(_) => Err(message!("notify.unreachable")),
    }
}
