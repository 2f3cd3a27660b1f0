//! The store on real files.

mod history;
mod queries;
mod refusals;
mod round_trip;
