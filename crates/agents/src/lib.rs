//! One adapter per coding agent: a command line in, common events and typed failures out.
//!
//! Nothing here starts a process or reads this process's environment. A run is [`Agent::furnish`],
//! [`launch`], the caller's spawn, [`converse`] on a thread, and [`Exchange::conclude`] once the process has
//! ended.

mod acp;
mod adapter;
mod agent;
mod claude;
mod cloud;
mod codex;
mod command;
mod event;
mod exchange;
mod failure;
mod pipes;
mod request;
mod schema;
mod settings;
mod turns;

pub use adapter::PROMPT_OPENING;
pub use agent::{Agent, AgentConfig, AgentKind};
pub use event::{Activity, Event};
pub use exchange::{Ending, Exchange, MAX_ANSWER_BYTES, Outcome, converse};
pub use request::{Env, Launch, Request, launch};
