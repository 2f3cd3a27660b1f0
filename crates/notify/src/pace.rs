//! How soon one notice may follow another.

use std::time::{Duration, Instant};

const FIRST_GAP: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(15 * 60);

/// While work goes on, the gaps double. Once it has come to rest no more news is coming, so the rest is told at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    last: Option<Attempt>,
}

#[derive(Clone, Copy, Debug)]
struct Attempt {
    at: Instant,
    gap: Duration,
    failed: bool,
}

impl Pace {
    /// How long news must still wait, if at all.
    pub fn delay(self, now: Instant, is_at_rest: bool) -> Option<Duration> {
        let last = self.last.filter(|last| last.failed || !is_at_rest)?;
        (last.at + last.gap).checked_duration_since(now).filter(|delay| !delay.is_zero())
    }

    pub fn told(&mut self, now: Instant, is_at_rest: bool) {
        self.last = (!is_at_rest).then(|| self.next(now, false, FIRST_GAP));
    }

    pub fn failed(&mut self, now: Instant) {
        self.last = Some(self.next(now, true, FIRST_RETRY));
    }

    fn next(self, now: Instant, failed: bool, first_gap: Duration) -> Attempt {
        let streak = self.last.filter(|last| last.failed == failed && now - last.at < LONGEST_GAP * 2);
        Attempt { at: now, gap: streak.map_or(first_gap, |last| LONGEST_GAP.min(last.gap * 2)), failed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_every_second_for_eight_hours_is_under_forty_notices_and_the_last_does_not_wait() {
        let (mut pace, start, mut notices) = (Pace::default(), Instant::now(), 0);
        let at = |second| start + Duration::from_secs(second);
        for now in (0..8 * 3600).map(at) {
            if pace.delay(now, false).is_none() {
                pace.told(now, false);
                notices += 1;
            }
        }
        assert_eq!(notices, 36);
        let end = at(8 * 3600);
        assert!(pace.delay(end, false).is_some());
        assert_eq!(pace.delay(end, true), None);
        pace.told(end, true);
        assert_eq!(pace.delay(end, false), None);
    }

    #[test]
    fn a_failing_receiver_is_tried_less_and_less_even_at_rest() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        let mut fail = || {
            pace.failed(now);
            pace.delay(now, true).unwrap().as_secs()
        };
        assert_eq!([(); 11].map(|()| fail()), [2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900]);
    }
}
