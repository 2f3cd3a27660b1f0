//! The Linux backend. Landlock can only grant, so an exception is carved out by granting all its siblings.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, make_bitflags,
};
use rustix::fs::{CWD, Mode, OFlags, openat};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use crate::{Policy, Unavailable};

/// Host and user names are looked up through sockets here.
const NAME_SERVICES: &[&str] =
    &["/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss/pipes/nss"];

/// All that is read in `/dev` unless the policy names more. Carving the disks out would take a rule for each device.
const RANDOMNESS: &[&str] = &["/dev/random", "/dev/urandom"];

/// What root keeps: enough to own and unpack files. Others, such as `PERFMON`, would let it read the
/// environment of a process outside the sandbox.
const KEPT_CAPABILITIES: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::NET_BIND_SERVICE);

/// Whether this system can confine a run.
pub fn check_available() -> Result<(), Unavailable> {
    empty_ruleset().map(drop)
}

/// A command for `program` that is bound by `policy`, as is all that it starts. It can be spawned once.
pub fn confined(policy: &Policy, program: &Path) -> Result<Command, Unavailable> {
    let mut ruleset = empty_ruleset()?;
    add_rules(&mut ruleset, &policy.resolved()).map_err(|error| Unavailable::Refused(error.to_string()))?;
    let mut ruleset = Some(ruleset);
    let mut command = Command::new(program);
    // SAFETY: `enter` only makes system calls. It neither allocates nor takes a lock.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(move || enter(ruleset.take().ok_or(io::ErrorKind::InvalidInput)?))
    };
    Ok(command)
}

fn empty_ruleset() -> Result<RulesetCreated, Unavailable> {
    let create = || {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_write(ABI::V3) | AccessFs::ReadFile)?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::ResolveUnix)?
            .scope(Scope::AbstractUnixSocket | Scope::Signal)?
            .create()
    };
    create().map_err(|_| Unavailable::NoLandlock)
}

fn enter(ruleset: RulesetCreated) -> io::Result<()> {
    let mut sets = capabilities(None)?;
    sets.effective &= KEPT_CAPABILITIES;
    sets.permitted &= KEPT_CAPABILITIES;
    sets.inheritable &= KEPT_CAPABILITIES;
    set_capabilities(None, sets)?;
    match ruleset.restrict_self() {
        Ok(status) if status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn add_rules(ruleset: &mut RulesetCreated, policy: &Policy) -> Result<(), RulesetError> {
    let devices = make_bitflags!(AccessFs::{MakeChar | MakeBlock});
    let read = BitFlags::from(AccessFs::ReadFile);
    let write = AccessFs::from_write(ABI::V3) & !devices | read | AccessFs::ResolveUnix;
    let hidden: Vec<&Path> = policy.hidden.iter().map(PathBuf::as_path).collect();
    let unwritable: Vec<&Path> =
        policy.protected.iter().map(PathBuf::as_path).chain(hidden.clone()).collect();
    let unreadable = [&hidden[..], &[Path::new("/dev")]].concat();

    grant_except(ruleset, Path::new("/"), &unreadable, read)?;
    for device in RANDOMNESS {
        grant(ruleset, CWD, Path::new(device), read)?;
    }
    for path in policy.readable.iter().chain(&policy.protected) {
        // Named outright, because a folder above may be one that cannot be listed.
        if policy.readable.contains(path) || !hidden.iter().any(|secret| path.starts_with(secret)) {
            grant_except(ruleset, path, &hidden, read)?;
        }
    }
    for path in &policy.writable {
        grant_except(ruleset, path, &unwritable, write)?;
    }
    NAME_SERVICES
        .iter()
        .try_for_each(|path| grant(ruleset, CWD, Path::new(path), AccessFs::ResolveUnix.into()))
}

/// Grants `access` to all beneath `root` but the exceptions. A folder on the way to one gets no grant itself.
fn grant_except(
    ruleset: &mut RulesetCreated,
    root: &Path,
    exceptions: &[&Path],
    access: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    let beneath: Vec<&Path> = exceptions.iter().copied().filter(|path| path.starts_with(root)).collect();
    if beneath.is_empty() {
        return grant(ruleset, CWD, root, access);
    }
    if beneath.contains(&root) {
        return Ok(());
    }
    let depth = root.iter().count();
    let on_the_way: BTreeSet<_> = beneath.iter().filter_map(|path| path.iter().nth(depth)).collect();
    if let (Ok(folder), Ok(entries)) = (File::open(root), fs::read_dir(root)) {
        let is_link = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
        for name in entries.flatten().filter(|entry| !is_link(entry)).map(|entry| entry.file_name()) {
            if !on_the_way.contains(name.as_os_str()) {
                grant(ruleset, &folder, Path::new(&name), access)?;
            }
        }
    }
    on_the_way.into_iter().try_for_each(|name| grant_except(ruleset, &root.join(name), &beneath, access))
}

/// A link is not followed, so it opens nothing. What cannot be opened stays denied.
fn grant(
    ruleset: &mut RulesetCreated,
    folder: impl AsFd,
    path: &Path,
    access: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    match openat(folder, path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) {
        Ok(entry) => ruleset.add_rule(PathBeneath::new(entry, access)).map(drop),
        Err(_) => Ok(()),
    }
}
