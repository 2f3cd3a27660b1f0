//! Ways out of the sandbox that are no ordinary files. Each is a decoy that the test makes.

use std::fs;
use std::os::unix::net::UnixListener;

use crate::rig::system::{in_namespaces, not_tested};
use crate::rig::{Rig, assert_contains, write};

fn is_controlled_since(linux: [u32; 2]) -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let version: Vec<u32> = release.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    let is_controlled = version[..] >= linux[..];
    if !is_controlled {
        not_tested(&format!("Landlock controls this only since Linux {}.{}", linux[0], linux[1]));
    }
    is_controlled
}

/// Whether `script` succeeds in a run, which calls `meanwhile` once it has started.
fn succeeds_in_a_run(rig: &Rig, script: &str, meanwhile: impl FnOnce()) -> bool {
    let execute = format!("hold $MAESTRO_TASK; ({script}) >&2; echo $? > status-$MAESTRO_TASK");
    rig.script("execute", &execute);
    let id = rig.add("Try it", &[]);
    rig.reached(&id.to_string());
    meanwhile();
    rig.release(&id.to_string());
    rig.land(id);
    rig.on_main(&format!("status-{id}")).unwrap() == "0\n"
}

/// Only real root can make a device, so these disks are plain files, in a `/dev` of the test's own.
#[test]
fn disks_cannot_be_read_even_if_plugged_in_later_and_the_harmless_devices_can() {
    in_namespaces(&["-Urm"], || {
        let rig = Rig::unregistered();
        rig.lend("mount");
        rig.sh(
            "cd $SHARED; mkdir dev; mount -t tmpfs -o mode=755 decoys dev; cd dev; mkdir mapper; ln -s /proc/self/fd fd
            for device in null random urandom zero; do : > $device; mount --bind /dev/$device $device; done
            echo decoy | tee sda mapper/root sensor; cd /; mount --no-mtab --move $SHARED/dev /dev",
        );
        rig.init("sandbox_read = ['/dev/sensor']");
        let any_disk = "cat /dev/sda || cat /dev/mapper/root || cat /dev/sdb";

        assert!(!succeeds_in_a_run(&rig, any_disk, || write("/dev/sdb".as_ref(), "decoy")));

        assert!(succeeds_in_a_run(&rig, "cd /dev; head -c 1 null random urandom zero sensor > null", || {}));
        rig.sh(&any_disk.replace("||", ";"));
    });
}

#[test]
fn gits_credential_cache_cannot_be_asked_even_if_it_starts_during_the_run() {
    if !is_controlled_since([7, 1]) {
        return;
    }
    let rig = Rig::new("");
    let login = "echo url=https://example.invalid; echo username=a";
    let remember =
        format!("({login}; echo password=decoy) | git credential-cache --timeout 90 store 2> /dev/null");
    let ask = format!("({login}) | git credential-cache get | grep password=decoy");
    rig.sh(&remember);
    assert!(!succeeds_in_a_run(&rig, &ask, || {}));
    rig.git(&["credential-cache", "exit"]);

    assert!(!succeeds_in_a_run(&rig, &ask, || drop(rig.sh(&remember))));

    assert_contains(&rig.sh(&format!("{ask}; git credential-cache exit")), "decoy");
}

#[test]
fn a_socket_of_the_users_can_be_reached_only_once_it_is_named() {
    if !is_controlled_since([7, 1]) {
        return;
    }
    let rig = Rig::new("");
    rig.lend("perl");
    let _listener = UnixListener::bind(rig.home.join("socket")).unwrap();
    let connect = "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => shift) or die' ~/socket";
    assert!(!succeeds_in_a_run(&rig, connect, || {}));
    rig.ok(&["config", "set", "sandbox_write", &format!("[{:?}, '~/socket']", rig.shared)]);
    assert!(succeeds_in_a_run(&rig, connect, || {}));
}

#[test]
fn a_run_can_signal_only_its_own_processes() {
    if !is_controlled_since([6, 12]) {
        return;
    }
    let rig = Rig::new("");
    assert!(!succeeds_in_a_run(&rig, &format!("kill -0 $PPID || kill -0 {}", rig.daemon_pid()), || {}));
    assert!(succeeds_in_a_run(&rig, "kill -0 $$", || {}));
}
