//! Notifications. [`Ledger`] knows what is news, [`Pace`] when to tell it, and [`Notice`] in which words; those are
//! pure. A [`Receiver`] does the telling.

mod desktop;
mod ledger;
mod notice;
mod pace;
mod webhook;

use maestro_config::{Address, Format, Notifications};
use maestro_rules::{Message, message};

pub use ledger::Ledger;
pub use notice::{News, Notice};
pub use pace::Pace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Desktop,
    Webhook,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Receiver {
    Desktop,
    Webhook(Address, Format),
}

impl Channel {
    pub const ALL: [Self; 2] = [Self::Desktop, Self::Webhook];

    /// Its key in `config.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Desktop => "desktop",
            Self::Webhook => "webhook",
        }
    }

    /// `None` if the channel is off.
    pub fn receiver(self, settings: &Notifications) -> Option<Receiver> {
        match self {
            Self::Desktop => settings.desktop.then_some(Receiver::Desktop),
            Self::Webhook => settings.webhook.as_ref().map(|address| {
                Receiver::Webhook(address.clone(), settings.format.unwrap_or(address.usual_format()))
            }),
        }
    }
}

impl Receiver {
    /// Blocks for some seconds at most. An error never holds any part of the address.
    pub fn tell(&self, notice: &Notice) -> Result<(), Message> {
        match self {
            Self::Desktop => {
                desktop::show(notice).map_err(|cause| message!("notify.desktop_failed", cause = cause))
            }
            Self::Webhook(address, format) => webhook::post(address.reveal(), *format, notice)
                .map_err(|cause| message!("notify.webhook_failed", cause = cause)),
        }
    }
}
