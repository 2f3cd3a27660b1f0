//! One POST through `curl`, which brings the system's certificates and proxy settings.

use maestro_config::Format;
use maestro_rules::{Message, message};
use maestro_text::escape_markup;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::{Notice, program};

/// It follows no redirect, and prints only the status: its error texts could name the host.
const CURL: [&str; 11] = [
    "--disable",
    "--silent",
    "--globoff",
    "--max-time",
    "10",
    "--output",
    "/dev/null",
    "--write-out",
    "%{http_code}",
    // The address goes by standard input, as anyone can read a process's arguments.
    "--config",
    "-",
];

pub(crate) fn post(address: &str, format: Format, notice: &Notice) -> Result<(), Message> {
    let (url, content_type, body) = match format {
        Format::Ntfy => {
            let title = utf8_percent_encode(&notice.title, NON_ALPHANUMERIC);
            let joint = if address.contains('?') { '&' } else { '?' };
            (format!("{address}{joint}title={title}"), "text/plain", notice.body.clone())
        }
        Format::Slack => {
            let text = escape_markup(&format!("{}\n{}", notice.title, notice.body));
            let body = json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
            (address.to_owned(), "application/json", body.to_string())
        }
    };
    let header = format!("Content-Type: {content_type}; charset=utf-8");
    let config = [option("url", &url), option("header", &header), option("data-raw", &body)].concat();
    match program::run("curl", &CURL, config)? {
        (Some(0), status) => match status.parse::<u16>().unwrap_or_default() {
            200..300 => Ok(()),
            status => Err(message!("notify.refused", status = status)),
        },
        (Some(5..=7), _) => Err(message!("notify.unreachable")),
        (Some(28), _) => Err(message!("notify.timed_out")),
        (Some(35 | 60), _) => Err(message!("notify.untrusted")),
        (code, _) => Err(message!("notify.curl_failed", code = code.unwrap_or(-1))),
    }
}

/// A line of curl's configuration, which no value can break out of.
fn option(name: &str, value: &str) -> String {
    format!("{name} = \"{}\"\n", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}
