//! Requests that only look. None of them waits for the loop.

mod change;
mod doctor;
mod export;
mod forge;
mod history;
mod project;
mod task;
