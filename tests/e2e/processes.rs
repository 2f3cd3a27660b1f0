//! However a job ends, all that it started ends too, and nothing else does.

use std::fs;
use std::net::TcpListener;

use maestro_rules::Status;
use rustix::process::Signal;

use crate::rig::system::{is_alive, signal};
use crate::rig::{Rig, write};

/// Leaves one process that ignores TERM, one in a session of its own with no environment, and one that holds the port.
const LITTER: &str = r#"
echo $MAESTRO_PORT > $SHARED/port
echo "$$" >> $SHARED/pids
(sh -c 'trap "" TERM INT; echo $$ >> $SHARED/pids; exec sleep 600' &)
setsid env -i PATH=$PATH sh -c "echo \$\$ >> $SHARED/pids; exec sleep 600" &
(setsid perl -MIO::Socket::INET -e '
    $held = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ENV{MAESTRO_PORT}", Listen => 1) or die;
    open F, ">>", "$ENV{SHARED}/pids"; print F "$$\n"; close F; sleep 600' &)
until [ $(($(wc -l < $SHARED/pids) % 4)) = 0 ]; do sleep 0.02; done
"#;

/// Has the agent, and then in another task the gate, run `LITTER` and then `rest`.
fn none_survives(settings: &str, rest: &str, end: impl Fn(&Rig, u32)) {
    for is_gate in [false, true] {
        let verify = if is_gate { "verify = '[ ! -e task-1.txt ] || . $SHARED/litter'" } else { "" };
        let settings = settings.replace("TIMEOUT", if is_gate { "gate_timeout" } else { "timeout" });
        let rig = Rig::new(&format!("max_retries = 0\ngate_retries = 0\n{verify}\n{settings}"));
        rig.lend("perl");
        // Testing ahead would run the gate a second time.
        write(&rig.shared.join("litter"), &format!("[ ! -e $SHARED/port ] || exit 0\n{LITTER}{rest}"));
        if !is_gate {
            rig.script("execute", "echo a > b; . $SHARED/litter");
        }
        let mut bystander = rig.command("sleep").arg("600").spawn().unwrap();
        let id = rig.add("Start things", &[]);
        rig.until("all have started", || rig.pids("pids").len() == 4);

        end(&rig, id);

        rig.until("none is left", || !rig.pids("pids").into_iter().any(is_alive));
        let port = fs::read_to_string(rig.shared.join("port")).unwrap();
        TcpListener::bind(format!("127.0.0.1:{}", port.trim())).unwrap();
        assert_eq!(bystander.try_wait().unwrap(), None);
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
    }
}

#[test]
fn a_job_that_finishes_leaves_no_process() {
    none_survives("", "", |rig, id| drop(rig.settled(id, Status::ExecReview)));
}

#[test]
fn a_cancelled_job_leaves_no_process() {
    none_survives("", "sleep 600", |rig, id| drop(rig.act("cancel", id, &[])));
}

#[test]
fn a_job_that_times_out_leaves_no_process() {
    none_survives("TIMEOUT = '3s'", "sleep 600", |rig, id| drop(rig.settled(id, Status::NeedsAttention)));
}

#[test]
fn a_job_whose_worker_is_killed_leaves_no_process() {
    none_survives("", "sleep 600", |rig, _| signal(rig.workers()[0].0, Signal::KILL));
}

#[test]
fn stopping_with_kill_ends_the_jobs_of_a_dead_daemon() {
    none_survives("sandbox = 'off'", "sleep 600", |rig, _| {
        rig.kill_daemon();
        rig.ok(&["daemon", "stop", "--kill"]);
    });
}
