//! The daemon as a user service, under a script that stands in for systemd and launchd.

use std::fs;
use std::path::PathBuf;

use maestro_api::DaemonInfo;
use maestro_rules::Status;
use serde_json::Value;

use crate::rig::{Rig, assert_contains, text, write};

fn rig_with(tool: &str) -> Rig {
    let mut rig = Rig::unregistered();
    rig.stand_in(tool, include_str!("rig/service_system.sh"));
    rig.env.entry("PATH".into()).and_modify(|path| path.push_str(":/odd 100% & $more"));
    rig
}

fn daemon_pid(rig: &Rig) -> u32 {
    rig.json::<DaemonInfo>(&["daemon", "status"]).pid
}

fn service_pid(rig: &Rig) -> u32 {
    fs::read_to_string(rig.shared.join("main.pid")).unwrap().trim().parse().unwrap()
}

/// Returns what the service's file held.
fn a_run_outlives_install_restart_and_uninstall(tool: &str, restart: &[&str]) -> String {
    let rig = rig_with(tool);
    rig.init("");
    rig.script("execute", "hold working; echo done > work.txt");
    let id = rig.add("Work", &[]);
    rig.reached("working");
    assert_eq!(rig.run(&["service", "status"]).code, Some(1));

    let installed: Value = rig.json(&["service", "install"]);
    assert_eq!((&installed["installed"], &installed["running"]), (&true.into(), &true.into()));
    assert_eq!(daemon_pid(&rig), service_pid(&rig));
    let file = PathBuf::from(installed["file"].as_str().unwrap());
    let contents = fs::read_to_string(&file).unwrap();
    assert_contains(&contents, &text(&rig.maestro_home()));

    let before = service_pid(&rig);
    assert!(rig.command(tool).args(restart).status().unwrap().success());
    rig.ok(&["daemon", "start"]);
    assert_ne!(daemon_pid(&rig), before);
    rig.ok(&["daemon", "stop"]);
    rig.until("it is idle", || rig.ok(&["service", "status"]).contains("is not running"));
    rig.ok(&["list"]);
    assert_eq!(daemon_pid(&rig), service_pid(&rig), "a command starts it through the system");

    rig.ok(&["service", "uninstall"]);
    assert!(!file.exists());
    assert_ne!(daemon_pid(&rig), service_pid(&rig));
    rig.release("working");
    assert_eq!(rig.settled(id, Status::ExecReview).failures, 0);
    assert_eq!(rig.call_count(id, "execute"), 1);
    assert_contains(&rig.ok(&["service", "uninstall"]), "no service is installed");
    contents
}

#[test]
fn under_systemd_no_run_is_lost() {
    let unit = a_run_outlives_install_restart_and_uninstall("systemctl", &["--user", "restart"]);
    assert_contains(&unit, "\nKillMode=process\n");
    assert_contains(&unit, ":/odd 100%% & $more\"\n");
}

#[test]
fn under_launchd_no_run_is_lost() {
    let plist = a_run_outlives_install_restart_and_uninstall("launchctl", &["kickstart"]);
    assert_contains(&plist, "<key>AbandonProcessGroup</key><true/>");
    assert_contains(&plist, ":/odd 100% &amp; $more</string>");
}

#[test]
fn the_service_takes_over_from_a_daemon_that_a_command_started() {
    let rig = rig_with("systemctl");
    rig.ok(&["service", "install"]);
    rig.ok(&["daemon", "stop"]);
    write(&rig.shared.join("no-session"), "");
    let stray = rig.json::<DaemonInfo>(&["daemon", "start"]).pid;
    assert_ne!(stray, service_pid(&rig));

    fs::remove_file(rig.shared.join("no-session")).unwrap();
    assert!(rig.command("systemctl").arg("restart").status().unwrap().success());
    let pid = format!("\"pid\":{},", service_pid(&rig));
    rig.until("it has taken over", || rig.run(&["--json", "daemon", "status"]).stdout.contains(&pid));
}

#[test]
fn a_new_build_replaces_the_daemon_through_the_system_and_another_copy_does_without_it() {
    let rig = rig_with("systemctl");
    rig.ok(&["service", "install"]);
    let (old, record) = (daemon_pid(&rig), rig.maestro_home().join("state/daemon.json"));
    write(&record, &fs::read_to_string(&record).unwrap().replace("\"build\":\"", "\"build\":\"older"));
    rig.ok(&["daemon", "start"]);
    assert_ne!(daemon_pid(&rig), old);
    assert_eq!(daemon_pid(&rig), service_pid(&rig));

    let unit = rig.home.join(".config/systemd/user/maestro.service");
    write(&unit, &fs::read_to_string(&unit).unwrap().replace("ExecStart=\"", "ExecStart=\"/elsewhere"));
    rig.ok(&["daemon", "stop"]);
    assert_ne!(rig.json::<DaemonInfo>(&["daemon", "start"]).pid, service_pid(&rig));
    assert_contains(&rig.ok(&["service", "status"]), "another copy");
}

#[test]
fn a_refused_install_changes_nothing() {
    assert_contains(&Rig::empty().refused(&["service", "install"]), "neither `systemctl` nor `launchctl`");

    let rig = rig_with("systemctl");
    let (pid, unit) = (
        rig.json::<DaemonInfo>(&["daemon", "start"]).pid,
        rig.home.join(".config/systemd/user/maestro.service"),
    );
    write(&rig.shared.join("no-session"), "");
    assert_contains(&rig.refused(&["service", "install"]), "Failed to connect to bus");
    assert!(!unit.exists());

    write(&unit, "Environment=\"MAESTRO_HOME=/another\"\n");
    assert_contains(&rig.refused(&["service", "install"]), "another MAESTRO_HOME");
    assert_eq!(daemon_pid(&rig), pid);
}
