//! The board, in Chromium.

use std::process::Command;

pub fn measure() {
    println!("\n## Board\n");
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/web/measure"));
    assert!(script.env("MAESTRO_BINARY", crate::maestro::program()).status().unwrap().success());
}
