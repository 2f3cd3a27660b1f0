//! Settings as people write them: `config.toml`, a project's settings as TOML, and what can be detected for it.

mod detect;
mod export;
mod fault;
mod file;
mod keys;
mod notifications;
mod settings;

pub use detect::{Detected, detect};
pub use export::export_settings;
pub use file::{Config, chosen_language};
pub use keys::{Key, Shape, keys};
pub use notifications::{Address, Format, Notifications, Occasion};
pub use settings::{get_setting, overlay_settings, set_setting};
