//! The end of a usage limit, as Codex words it: `try again at 6:32 PM.` or `… at Jan 5th, 2027 6:32 PM.`

use jiff::ZonedDateTime;
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use maestro_rules::Timestamp;

use crate::Env;
use crate::settings::variable;

/// The time in the zone that the agent ran in.
pub(super) fn now(env: &Env) -> ZonedDateTime {
    let zone = variable(env, "TZ").and_then(|name| TimeZone::get(name).ok());
    jiff::Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))
}

pub(super) fn in_message(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    const MINUTE_MS: i64 = 60_000;
    let when = message.rsplit_once("again at ")?.1.trim_end_matches('.');
    let when = match when.split_once(", ") {
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day} {rest}")).ok()?
        }
        // It leaves the date out only when that is today.
        None => now.date().to_datetime(Time::strptime("%I:%M %p", when).ok()?),
    };
    // The seconds were cut off, so the limit may last until the end of that minute.
    Some(Timestamp(
        when.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_millisecond() + MINUTE_MS,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_the_agents_zone_and_rounded_up() {
        let now: ZonedDateTime = "2027-01-02T16:00+02:00[+02:00]".parse().unwrap();
        let read = |message| {
            in_message(message, &now)
                .map(|time| jiff::Timestamp::from_millisecond(time.0).unwrap().to_string())
        };
        assert_eq!(read("Upgrade or try again at 6:32 PM.").unwrap(), "2027-01-02T16:33:00Z");
        assert_eq!(read("Try again at Jan 3rd, 2027 12:05 AM.").unwrap(), "2027-01-02T22:06:00Z");
        assert_eq!(read("Try again later."), None);
        assert_eq!(read("Try again at some point."), None);
    }
}
