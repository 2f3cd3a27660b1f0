//! Turns the API's types into text for a person. All text from users and agents is made inert here.

pub mod attempt;
pub mod change;
pub mod event;
pub mod forge;
pub mod planning;
pub mod project;
pub mod style;
pub mod table;
pub mod task;
pub mod units;
