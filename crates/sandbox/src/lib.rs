//! What a run may touch, enforced by the operating system: Landlock on Linux, Seatbelt on macOS.
//!
//! [`scrub`] makes a run's environment, [`Layout::policy`] its [`Policy`], and [`confined`] a command that
//! is bound by it. The network stays open.

mod agent_state;
mod caches;
mod credentials;
mod denial;
mod environment;
#[cfg(target_os = "linux")]
mod landlock;
mod layout;
mod login;
mod place;
mod policy;
mod real_paths;
#[cfg(any(not(target_os = "linux"), test))]
mod seatbelt;

use maestro_rules::{Message, message};
use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
pub use crate::landlock::{check_available, confined};
#[cfg(not(target_os = "linux"))]
pub use crate::seatbelt::{check_available, confined};
pub use credentials::{agent_logins, named_credentials};
pub use denial::Denial;
pub use environment::{Audience, Env, forbid_pushing, is_secret, scrub};
pub use layout::Layout;
pub use login::LentLogin;
pub use policy::Policy;

/// Why nothing can be confined here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unavailable {
    /// The kernel has no Landlock, or one too old to control truncation.
    NoLandlock,
    NoSeatbelt,
    /// The system has a sandbox and refused the policy.
    Refused(String),
}

impl Unavailable {
    pub fn message(&self) -> Message {
        match self {
            Self::NoLandlock => message!("sandbox.no_landlock"),
            Self::NoSeatbelt => message!("sandbox.no_seatbelt"),
            Self::Refused(cause) => message!("sandbox.refused", cause = cause),
        }
    }
}
