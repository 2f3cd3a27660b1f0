//! The user's own settings and programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Rig, write};

impl Rig {
    /// Adds top-level keys to `config.toml`.
    pub fn configure(&self, keys: &str) {
        let file = self.maestro_home().join("config.toml");
        write(&file, &format!("{keys}\n{}", fs::read_to_string(&file).unwrap()));
    }

    /// Puts a script on the PATH in place of one of the system's programs.
    pub fn stand_in(&self, program: &str, script: &str) {
        let file = self.path("bin").join(program);
        write(&file, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
}
