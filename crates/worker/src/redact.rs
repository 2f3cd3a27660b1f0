//! Keeps the values of a job's secret variables out of all that is recorded.

use std::cmp::Reverse;

use maestro_sandbox::is_secret;
use memchr::memmem;

const MASK: &str = "[redacted]";
/// A shorter value is a switch or a placeholder, and masking it would mangle ordinary text.
const SHORTEST_SECRET: usize = 8;

#[derive(Default)]
pub(crate) struct Redactor {
    /// Longest first, since one may contain another.
    secrets: Vec<String>,
    /// The end of the stream, while it could be the start of a secret.
    held: Vec<u8>,
}

impl Redactor {
    pub fn new<'a>(env: impl Iterator<Item = (&'a String, &'a String)>) -> Self {
        let mut secrets: Vec<String> = env
            .filter(|(name, _)| is_secret(name))
            .map(|(_, value)| value.trim().to_owned())
            .filter(|value| value.len() >= SHORTEST_SECRET)
            .collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self { secrets, held: Vec::new() }
    }

    pub fn mask(&self, text: &mut String) {
        for secret in &self.secrets {
            if text.contains(secret) {
                *text = text.replace(secret, MASK);
            }
        }
    }

    /// What can be shown of a stream after its next chunk. An empty chunk is the end.
    pub fn pass(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.extend_from_slice(chunk);
        for secret in &self.secrets {
            let (mut masked, mut copied) = (Vec::new(), 0);
            for at in memmem::find_iter(&bytes, secret) {
                masked.extend_from_slice(&bytes[copied..at]);
                masked.extend_from_slice(MASK.as_bytes());
                copied = at + secret.len();
            }
            if copied > 0 {
                masked.extend_from_slice(&bytes[copied..]);
                bytes = masked;
            }
        }
        if !chunk.is_empty() {
            let begun =
                |secret: &String| (1..secret.len()).rfind(|&n| bytes.ends_with(&secret.as_bytes()[..n]));
            let held = self.secrets.iter().filter_map(begun).max().unwrap_or(0);
            self.held = bytes.split_off(bytes.len() - held);
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use maestro_agents::Env;

    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_the_stream_is_cut() {
        let env = Env::from([("A_TOKEN".into(), "sk-sk-12345".into()), ("NAME".into(), "ordinary".into())]);
        let stream = b"ordinary sk-sk-sk-12345sk-sk-12345 sk-s";
        for size in 1..=stream.len() {
            let mut redactor = Redactor::new(env.iter());
            let shown: Vec<u8> =
                stream.chunks(size).chain([&[][..]]).flat_map(|c| redactor.pass(c)).collect();
            assert_eq!(String::from_utf8_lossy(&shown), "ordinary sk-[redacted][redacted] sk-s");
        }
    }
}
