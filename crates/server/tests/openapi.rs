//! The board's types are generated from the committed document, so it must be the one that the routes make.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_committed_document_is_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../web/openapi.json");
    let current = maestro_server::openapi().to_pretty_json().expect("a document") + "\n";
    if env::var_os("UPDATE_OPENAPI").is_some() {
        fs::write(&file, &current).expect("a writable file");
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|committed| committed == current);
    assert!(
        is_current,
        "web/openapi.json is stale; run `UPDATE_OPENAPI=1 cargo test --test openapi -p maestro-server`"
    );
}
