//! The rules in a simulated world. Every turn of every test is audited against the rules' promises.

mod agents;
mod forge;
mod forge_histories;
mod histories;
mod landing;
mod scheduling;
mod sim;
mod steering;
