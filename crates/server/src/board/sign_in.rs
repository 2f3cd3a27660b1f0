//! How a browser gets and shows a credential, on a machine where agents can use loopback too.
//!
//! A one-time code is exchanged for a key, which the page keeps in storage that belongs to its port (a cookie would
//! go to every port). The key is never sent again. The page signs this process's challenge with it, so what a
//! reconnecting page tells a stranger who took the port is worth nothing to the next daemon.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use hmac::{Hmac, KeyInit, Mac};
use maestro_api::SignInCode;
use maestro_daemon::{Result, random_hex};
use maestro_rules::message;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::app::{App, Reply};
use crate::failure::Failure;

const CODE_LIFE: Duration = Duration::from_secs(10 * 60);
const KEY_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(crate) struct SignIn {
    /// Made of the token and the port, so keys outlive a restart and are good nowhere else.
    secret: String,
    challenge: String,
    /// When each unused code expires.
    codes: Mutex<HashMap<String, SystemTime>>,
}

#[derive(Deserialize)]
pub(super) struct Redemption {
    code: String,
}

#[derive(Serialize)]
pub(super) struct Grant {
    /// In seconds since the Unix epoch.
    expires: u64,
    key: String,
}

fn sign(key: &str, text: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    hex::encode(mac.chain_update(text).finalize().into_bytes())
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

impl SignIn {
    pub fn new(token: &str, port: u16) -> Result<Self> {
        let secret = sign(token, &port.to_string());
        Ok(Self { secret, challenge: random_hex(16)?, codes: Mutex::default() })
    }

    pub fn issue(&self, now: SystemTime) -> Result<SignInCode> {
        let code = random_hex(16)?;
        let mut codes = self.codes.lock().unwrap_or_else(PoisonError::into_inner);
        codes.retain(|_, expires| *expires > now);
        codes.insert(code.clone(), now + CODE_LIFE);
        Ok(SignInCode { code, valid_minutes: CODE_LIFE.as_secs() / 60 })
    }

    fn redeem(&self, code: &str, now: SystemTime) -> Option<Grant> {
        let valid_until = self.codes.lock().unwrap_or_else(PoisonError::into_inner).remove(code)?;
        let expires = seconds(now + KEY_LIFE);
        (now < valid_until).then(|| Grant { expires, key: self.key(expires) })
    }

    fn key(&self, expires: u64) -> String {
        sign(&self.secret, &expires.to_string())
    }

    /// Whether `proof` is `EXPIRES.SIGNATURE`, the challenge signed with a key that is still good.
    pub fn accepts(&self, proof: &str, now: SystemTime) -> bool {
        let Some((expires, signature)) = proof.split_once('.') else { return false };
        expires.parse().is_ok_and(|expires| {
            let expected = sign(&self.key(expires), &self.challenge);
            seconds(now) < expires && bool::from(signature.as_bytes().ct_eq(expected.as_bytes()))
        })
    }
}

pub(super) async fn challenge(State(app): State<App>) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "no-store")], app.sign_in.challenge.clone())
}

pub(super) async fn redeem(State(app): State<App>, Json(given): Json<Redemption>) -> Reply<Grant> {
    let grant = app.sign_in.redeem(&given.code, SystemTime::now());
    grant.map(Json).ok_or_else(|| Failure(StatusCode::UNAUTHORIZED, message!("board.code_spent")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn daemon(token: &str, port: u16) -> SignIn {
        SignIn::new(token, port).expect("randomness")
    }

    fn code(daemon: &SignIn) -> String {
        daemon.issue(UNIX_EPOCH).expect("randomness").code
    }

    fn proof(grant: &Grant, daemon: &SignIn) -> String {
        format!("{}.{}", grant.expires, sign(&grant.key, &daemon.challenge))
    }

    #[test]
    fn a_code_works_once_and_not_for_long() {
        let daemon = daemon("token", 4000);
        let (used, late) = (code(&daemon), code(&daemon));
        assert!(daemon.redeem(&used, UNIX_EPOCH).is_some());
        assert!(daemon.redeem(&used, UNIX_EPOCH).is_none());
        assert!(daemon.redeem(&late, UNIX_EPOCH + CODE_LIFE).is_none());
    }

    #[test]
    fn a_key_outlives_a_restart_but_a_proof_does_not() {
        let (first, next) = (daemon("token", 4000), daemon("token", 4000));
        let grant = first.redeem(&code(&first), UNIX_EPOCH).expect("a fresh code");
        assert!(first.accepts(&proof(&grant, &first), UNIX_EPOCH));
        assert!(next.accepts(&proof(&grant, &next), UNIX_EPOCH));
        assert!(!next.accepts(&proof(&grant, &first), UNIX_EPOCH));
    }

    #[test]
    fn a_key_is_good_only_for_its_port_its_token_and_its_time() {
        let ours = daemon("token", 4000);
        let grant = ours.redeem(&code(&ours), UNIX_EPOCH).expect("a fresh code");
        for other in [daemon("token", 4001), daemon("another", 4000)] {
            assert!(!other.accepts(&proof(&grant, &other), UNIX_EPOCH));
        }
        assert!(!ours.accepts(&proof(&grant, &ours), UNIX_EPOCH + KEY_LIFE));
        let prolonged = Grant { expires: grant.expires + 1, ..grant };
        assert!(!ours.accepts(&proof(&prolonged, &ours), UNIX_EPOCH));
    }
}
