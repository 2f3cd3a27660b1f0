//! Notifications, to a receiver on loopback and a stand-in for the desktop's notifier.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc;

use maestro_rules::Status;
use serde_json::{Value, json};

use crate::rig::{PATIENCE, Rig, assert_contains, text};

const SECRET: &str = "s3cr3t-topic";
const UNATTENDED: &str = "verify = 'true'\nauto_approve_exec = true";
const WILD_TITLE: &str = r#"-<!channel> & "$(touch x)" \n @/etc/passwd 修复"#;

struct Receiver {
    address: String,
    requests: mpsc::Receiver<Request>,
}

/// Unanswered until the test says how.
struct Request {
    head: String,
    body: String,
    stream: TcpStream,
}

impl Receiver {
    fn of(rig: &Rig, settings: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/{SECRET}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            listener.incoming().try_for_each(|stream| sender.send(read(stream.unwrap()))).ok()
        });
        rig.configure(&format!("notifications = {{ webhook = '{address}', {settings} }}"));
        Self { address, requests }
    }

    fn next(&self) -> Request {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }

    fn take(&self) -> String {
        self.next().answer(200)
    }
}

impl Request {
    fn answer(mut self, status: u16) -> String {
        let _ = write!(self.stream, "HTTP/1.1 {status} Whatever\r\nContent-Length: 0\r\n\r\n");
        self.body
    }
}

fn read(stream: TcpStream) -> Request {
    let (mut reader, mut head, mut body) = (BufReader::new(&stream), String::new(), String::new());
    while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    reader.take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
    Request { head, body, stream }
}

#[test]
fn ntfy_hears_of_each_approval_landing_and_parked_task_once_across_restarts() {
    let rig = Rig::unregistered();
    let receiver = Receiver::of(&rig, "");
    rig.init("");
    rig.add("Held, which is no news", &["--hold"]);
    let id = rig.add(WILD_TITLE, &[]);
    let request = receiver.next();
    assert!(request.head.starts_with(&format!("POST /{SECRET}?title=repo%3A%201%20waiting%20for%20you ")));
    let approval = request.answer(200);
    assert!(
        approval.starts_with(&format!("#2 {WILD_TITLE} — the change awaits your approval")),
        "{approval}"
    );
    assert_contains(&approval, "maestro approve 2");

    rig.ok(&["daemon", "stop"]);
    rig.land(id);
    receiver.next().answer(503);
    rig.until("the failure is known", || rig.ok(&["doctor"]).contains("status 503"));
    rig.ok(&["daemon", "stop"]);
    rig.ok(&["daemon", "start"]);
    assert_eq!(receiver.take(), format!("#2 {WILD_TITLE} — landed on main"));

    rig.ok(&["daemon", "stop"]);
    rig.script("execute", r#"echo '{"blocked": "Which colour?"}'"#);
    rig.add("Paint it", &[]);
    let request = receiver.next();
    assert_contains(&request.head, "1%20parked ");
    assert_contains(&request.answer(200), "Which colour?");
}

#[test]
fn slack_gets_task_text_as_text_and_only_what_was_asked_for() {
    let rig = Rig::unregistered();
    let receiver = Receiver::of(&rig, "format = 'slack', on = ['done']");
    rig.init("");
    rig.settled(rig.add("Only awaits approval", &[]), Status::ExecReview);
    rig.land(rig.add(WILD_TITLE, &[]));
    let request = receiver.next();
    assert!(request.head.starts_with(&format!("POST /{SECRET} ")));
    assert_contains(&request.head, "content-type: application/json");
    let text =
        "repo: 1 done\n#2 -&lt;!channel&gt; &amp; \"$(touch x)\" \\n @/etc/passwd 修复 — landed on main";
    let expected = json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
    assert_eq!(serde_json::from_str::<Value>(&request.answer(200)).unwrap(), expected);
}

#[test]
fn a_hung_then_failing_receiver_holds_up_nothing_and_later_gets_one_digest() {
    let rig = Rig::unregistered();
    let receiver = Receiver::of(&rig, "");
    rig.init(UNATTENDED);
    rig.add("First", &[]);
    let hung = receiver.next();
    ["Second", "Third"].iter().for_each(|title| drop(rig.settled(rig.add(title, &[]), Status::Done)));
    hung.answer(500);

    // On a slow machine it gave up on the first, and tried again before the rest were done.
    let retry = loop {
        match receiver.next() {
            request if request.head.contains("3%20done ") => break request,
            request => drop(request.answer(500)),
        }
    };
    let (doctor, log) =
        (rig.ok(&["doctor"]), fs::read_to_string(rig.maestro_home().join("state/daemon.log")).unwrap());
    for text in [doctor, log] {
        assert_contains(&text, "the webhook did not take a notification");
        assert!(!text.contains(SECRET) && !text.contains(&receiver.address[..21]), "{text}");
    }
    assert_eq!(retry.answer(200).lines().count(), 3);
    rig.until("the failure is forgotten", || !rig.ok(&["doctor"]).contains("webhook"));
}

#[test]
fn a_backlog_is_told_in_a_few_digests_with_what_it_could_not_start() {
    const TASKS: usize = 6;
    let rig = Rig::unregistered();
    let receiver = Receiver::of(&rig, "");
    rig.init(UNATTENDED);
    rig.ok(&["pause"]);
    let dropped = rig.add("Dropped", &["--hold"]);
    rig.add("Left behind", &["--after", &dropped.to_string()]);
    for _ in 0..TASKS {
        rig.add("Write a file", &[]);
    }
    rig.act("cancel", dropped, &[]);
    rig.ok(&["resume"]);

    let mut notices: Vec<String> = Vec::new();
    while notices.concat().matches("landed on main").count() < TASKS {
        notices.push(receiver.take());
    }
    assert!(notices.len() < TASKS, "{notices:#?}");
    assert_eq!(notices.concat().matches("#2 Left behind — it is blocked").count(), 1, "{notices:#?}");
}

#[test]
fn the_desktop_gets_task_text_as_arguments() {
    let rig = Rig::unregistered();
    for notifier in ["notify-send", "osascript"] {
        rig.stand_in(notifier, r#"printf '%s\n' "$@" > "$SHARED/draft"; mv "$SHARED/draft" "$SHARED/shown""#);
    }
    rig.configure("notifications.desktop = true");
    rig.init("");
    rig.add(WILD_TITLE, &[]);
    rig.until("it is shown", || rig.shared.join("shown").exists());
    let escaped = r#"-&lt;!channel&gt; &amp; "$(touch x)" \\n @/etc/passwd 修复"#;
    let title = if cfg!(target_os = "macos") { WILD_TITLE } else { escaped };
    let shown = fs::read_to_string(rig.shared.join("shown")).unwrap();
    assert_contains(&shown, &format!("\n--\nrepo: 1 waiting for you\n#1 {title} — "));
}

#[test]
fn https_is_spoken_only_to_a_trusted_receiver() {
    let mut rig = Rig::empty();
    rig.lend("openssl");
    let openssl = |arguments: &str| {
        let mut command = rig.command("openssl");
        command.args(arguments.split(' ')).stderr(Stdio::null());
        command
    };
    let certify = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
        -addext basicConstraints=CA:FALSE";
    assert!(openssl(certify).status().unwrap().success());
    // It prints what it receives, and sends what it is given.
    let mut server = openssl("s_server -accept 127.0.0.1:0 -key key -cert cert -naccept 2");
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut heard = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let host = heard.find_map(|line| line.strip_prefix("ACCEPT ").map(str::to_owned)).unwrap();
    rig.configure(&format!("notifications.webhook = 'https://:token@{host}/{SECRET}?priority=4'"));
    let untrusted = rig.run(&["notify"]);
    assert_eq!(untrusted.code, Some(1));
    assert_contains(&untrusted.stdout, "certificate is not trusted");

    rig.ok(&["daemon", "stop"]);
    rig.env.insert("SSL_CERT_FILE".into(), text(&rig.repo.join("cert")));
    let notify = rig.maestro(&["notify"]).stdout(Stdio::piped()).spawn().unwrap();
    assert!(heard.any(|line| line.starts_with(&format!("POST /{SECRET}?priority=4&title=Maestro "))));
    assert!(
        heard
            .by_ref()
            .take_while(|line| !line.is_empty())
            .any(|line| line == "authorization: Basic OnRva2Vu")
    );
    server.stdin.as_ref().unwrap().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").unwrap();
    assert!(notify.wait_with_output().unwrap().status.success());
    server.wait().unwrap();
}

#[test]
fn a_bad_address_is_refused_by_line_without_being_shown() {
    let rig = Rig::unregistered();
    assert_contains(&rig.refused(&["notify"]), "no notifications are set up");
    rig.configure(&format!("notifications.webhook = 'ntfy.example.invalid/{SECRET}'"));
    let error = rig.refused(&["notify"]);
    assert_contains(&error, "line 1: `notifications.webhook` must be an address");
    assert!(!error.contains(SECRET));
}

#[test]
fn a_forge_tells_of_its_pauses_and_its_end_but_not_of_its_own_tasks() {
    let rig = Rig::for_forge("core", "");
    let receiver = Receiver::of(&rig, "");
    rig.configure("language = 'zh-CN'");
    rig.run(&["forge", "a CLI that splits bills", "--no-research"]);
    assert!(receiver.take().starts_with("docs/features.md 等待你确认"));
    rig.run(&["forge", "continue"]);
    assert!(receiver.take().starts_with("docs/architecture.md 等待你确认"));
    rig.ok(&["forge", "continue"]);
    assert!(receiver.take().starts_with("锻造完成"));
}
