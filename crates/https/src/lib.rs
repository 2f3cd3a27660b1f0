//! The HTTP client for every request that leaves this machine.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{Certificate, TlsConfig};

/// It trusts the system's certificates and uses the environment's proxy. An error status is a response like any other.
///
/// It follows no redirect, so only the address that it is given is ever contacted.
pub fn client(timeout: Duration) -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    #[expect(
        deprecated,
        reason = "the provider with post-quantum algorithms is a large C library to compile"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(roots.iter().map(|root| Certificate::from_der(root).to_owned()).into());
    Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("maestro/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// Whether the request failed for want of a secure connection, as when a certificate is not trusted.
pub fn is_insecure(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(error) => error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()),
        error => matches!(error, ureq::Error::Rustls(_) | ureq::Error::Tls(_)),
    }
}
