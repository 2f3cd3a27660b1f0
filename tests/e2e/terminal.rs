//! The command line as a person at a terminal sees it.

use maestro_rules::Status;
use vt100::Color;

use crate::rig::terminal::{CTRL_C, CTRL_D, Terminal};
use crate::rig::{Rig, assert_contains};

const ASKED: &str = "[l]eave:";
const RED: Color = Color::Idx(1);
const GREEN: Color = Color::Idx(2);

/// An author that says what it is doing once it is watched, and stays at it.
fn slow_author(action: &str) -> Rig {
    let rig = Rig::new("verify = 'true'\nconcurrency = 2");
    rig.script(
        "execute",
        &format!("hold start.$MAESTRO_TASK; echo {action}; hold writing; echo hello > hello.txt"),
    );
    rig
}

/// What an agent says before the command listens is not sent again.
#[track_caller]
fn watch_author(rig: &Rig, terminal: &mut Terminal, task: u32, action: &str) {
    terminal.shows(&["execute", "s  scripted"]);
    rig.release(&format!("start.{task}"));
    terminal.shows(&[&format!("#{task}"), "execute", action]);
}

/// The elapsed time on the last live line.
fn elapsed(screen: &str) -> Option<&str> {
    screen.lines().last()?.split_whitespace().nth(3).filter(|time| time.starts_with(char::is_numeric))
}

#[track_caller]
fn see_time_pass(terminal: &mut Terminal) {
    terminal.until("a time", |text| elapsed(text).is_some());
    let before = terminal.text();
    terminal.until("a later time", |text| elapsed(text).is_some_and(|time| Some(time) != elapsed(&before)));
}

#[test]
fn run_shows_each_step_live_then_the_evidence_and_the_diff_and_lands_on_approval() {
    let rig =
        Rig::new("verify = 'echo 3 tests ran; until [ -e $SHARED/released.tests ]; do sleep 0.02; done'");
    rig.script(
        "execute",
        "hold start.1; echo Reading the parser; hold reading; echo Editing it; hold editing
        echo hello > hello.txt; echo Wrote the greeting.",
    );
    rig.script("review", "hold reviews; approve");
    let mut terminal = rig.on_terminal(80, &["run", "Greet"]);

    watch_author(&rig, &mut terminal, 1, "Reading the parser");
    rig.release("reading");
    terminal.shows(&["#1", "execute", "s  Editing it"]);
    see_time_pass(&mut terminal);
    assert!(!terminal.text().contains("Reading"));
    rig.release("editing");
    terminal.shows(&["verify", "3 tests ran"]);
    rig.release("tests");
    terminal.until("both reviews at once", |text| text.matches("-review ").count() == 2);
    // It must not answer the question that is still to come.
    terminal.press("a\n");
    see_time_pass(&mut terminal);
    rig.release("reviews");

    terminal.answer(ASKED, "what?");
    terminal.answer(ASKED, "d");
    terminal.shows(&["+hello"]);
    assert_eq!((terminal.colour_of("+hello"), rig.merges().len()), (GREEN, 0));
    terminal.answer(ASKED, "a");
    let screen = terminal.ends(0);
    for part in [
        "#1  ✓ execute finished",
        "#1  ✓ verify passed",
        "#1  ✓ code-review approved: fine",
        "#1  ✓ security-review approved: fine",
        "The agent's own report",
        "Wrote the greeting.",
        "A  hello.txt  +1 -0",
        "Land this on main?",
        "#1  ✓ landed on main",
        "#1 Greet  done",
    ] {
        assert_contains(&screen, part);
    }
    assert_eq!(rig.merges(), ["Merge task 1: Greet"]);
}

#[test]
fn a_rejection_needs_a_reason_which_reaches_the_author_and_leaving_decides_nothing() {
    let rig = Rig::new("verify = 'true'");
    let mut terminal = rig.on_terminal(80, &["run", "Greet"]);
    terminal.answer(ASKED, "r");
    terminal.answer("What should change?", "");
    terminal.answer(ASKED, "r");
    terminal.answer("What should change?", "请用中文");
    terminal.shows(&["Attempt 2"]);
    terminal.answer(ASKED, "l");

    let screen = terminal.ends(3);
    assert_contains(&screen, "✗ rejected by a person: 请用中文");
    assert_contains(&screen, "maestro approve 1");
    assert_contains(&rig.prompt(1, "execute", 2), "请用中文");
    assert_eq!(rig.settled(1, Status::ExecReview).approvals.len(), 1);
}

#[test]
fn an_approval_is_only_of_the_commit_on_screen() {
    let rig = Rig::new("verify = 'true'");
    let mut terminal = rig.on_terminal(80, &["run", "Greet"]);
    terminal.shows(&[ASKED]);
    rig.act("reject", 1, &["--reason", "from another window"]);
    rig.settled(1, Status::ExecReview);
    terminal.answer(ASKED, "a");
    terminal.shows(&["Attempt 2"]);
    terminal.until("the second question", |text| text.ends_with(ASKED));
    terminal.press(CTRL_D);
    assert_contains(&terminal.ends(3), "Error:");
    assert_eq!(rig.merges().len(), 0);
}

#[test]
fn a_spec_is_asked_about_too_and_a_diff_goes_to_the_pager() {
    let mut rig = Rig::new("verify = 'true'");
    rig.env.insert("PAGER".into(), "sed 's/^/paged /'".into());
    rig.script("spec", r#"echo '{"spec": "Say hello.", "acceptance": ["It greets."]}'"#);
    let mut terminal = rig.on_terminal(80, &["run", "Greet", "--complexity", "medium"]);
    terminal.shows(&["1. It greets."]);
    terminal.answer("Go ahead? [a]pprove, [r]eject, [l]eave:", "a");
    terminal.answer("[d]iff, [r]eject, [l]eave:", "d");
    terminal.shows(&["paged +call 1"]);
    terminal.until("the question again", |text| text.ends_with(ASKED));
    terminal.press(CTRL_C);
    assert_contains(&terminal.ends(130), "Task 1 carries on");
    rig.settled(1, Status::ExecReview);
}

#[test]
fn a_flaky_gate_and_one_that_the_target_fails_too_are_labelled() {
    let rig = Rig::new("verify = '! mkdir $SHARED/tried'\nmax_retries = 0");
    let mut terminal = rig.on_terminal(100, &["run", "Be lucky"]);
    terminal.answer(ASKED, "l");
    assert_eq!(terminal.ends(3).matches("! verify is flaky: it failed, then passed").count(), 2);

    let red =
        "[ -e task-2.txt ] || until [ -e $SHARED/released.target ]; do sleep 0.02; done; echo broken; false";
    rig.ok(&["config", "set", "verify", red]);
    rig.act("cancel", 1, &[]);
    let mut terminal = rig.on_terminal(100, &["run", "Stand by"]);
    terminal.shows(&["verify", "on the target, to compare"]);
    rig.release("target");
    assert_contains(&terminal.ends(3), "gate `verify` failed, and also fails on the target");
    assert_eq!(terminal.colour_of("✗ verify failed"), RED);
    assert_contains(&rig.act("show", 2, &[]), "✗ verify failed, and also fails on the target");
}

#[test]
fn stray_keys_and_ctrl_c_leave_no_live_line_behind_and_the_task_running() {
    let rig = slow_author("Editing it");
    let mut terminal = rig.on_terminal(80, &["run", "Greet"]);
    watch_author(&rig, &mut terminal, 1, "Editing it");
    terminal.press(&format!("\n\n{CTRL_C}"));
    assert_contains(&terminal.ends(130), "\nTask 1 carries on in the background.");

    let mut to_a_file = rig.command("sh");
    to_a_file.args(["-c", r#"exec "$0" run Again > "$SHARED/result""#, env!("CARGO_BIN_EXE_maestro")]);
    let mut terminal = Terminal::running(to_a_file, 80);
    watch_author(&rig, &mut terminal, 2, "Editing it");
    terminal.press(CTRL_C);
    terminal.ends(130);

    rig.release("writing");
    assert_eq!(rig.settled(1, Status::ExecReview).runs.len(), 3);
}

#[test]
fn a_run_in_the_background_is_not_stopped_for_touching_the_terminal() {
    let rig = Rig::new("verify = 'true'\nauto_approve_exec = true");
    let mut shell = rig.command("sh");
    shell.args(["-c", r#"set -m; "$0" run Greet & wait $!"#, env!("CARGO_BIN_EXE_maestro")]);
    assert_contains(&Terminal::running(shell, 80).ends(0), "landed on main");
}

#[test]
fn there_is_colour_only_on_a_terminal_and_none_with_no_color() {
    let mut rig = Rig::new("verify = 'true'\nauto_approve_exec = true");
    rig.env.insert("TERM".into(), "xterm-256color".into());
    let mut terminal = rig.on_terminal(80, &["run", "Greet"]);
    terminal.ends(0);
    assert_eq!(["✓ landed", "done"].map(|part| terminal.colour_of(part)), [GREEN; 2]);
    assert!(!rig.act("show", 1, &[]).contains('\x1b'));

    rig.env.insert("NO_COLOR".into(), "1".into());
    rig.script("execute", "hold writing; echo hello > hello.txt");
    let mut terminal = rig.on_terminal(80, &["run", "Greet again"]);
    let is_plain = |terminal: &Terminal| {
        let (screen, rows) = (terminal.screen(), terminal.text().lines().count() as u16);
        let mut cells = (0..rows).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        cells.all(|cell| cell.fgcolor() == Color::Default && !cell.bold() && !cell.dim())
    };
    terminal.shows(&["execute", "s  scripted"]);
    assert!(is_plain(&terminal));
    rig.release("writing");
    terminal.ends(0);
    assert!(is_plain(&terminal));
}

#[test]
fn a_table_lines_up_whatever_the_script_and_keeps_a_task_to_a_row_however_narrow() {
    let rig = Rig::new("");
    for title in ["Fix it", "修复日期解析器的闰年错误并补上全部测试", "ｆｕｌｌ 🎉 cafe\u{301}"]
    {
        rig.add(title, &["--hold"]);
    }
    let note = rig.task(1).summary.waiting.unwrap()[..5].to_owned();
    for columns in [120, 61, 60, 40] {
        let mut terminal = rig.on_terminal(columns, &["list"]);
        let screen = terminal.ends(0);
        assert_eq!(screen.lines().count(), 4, "{screen}");
        assert_eq!(
            ["Fix", "修复", "ｆｕ"].map(|title| terminal.place_of(title).1),
            [terminal.place_of("TITLE").1; 3]
        );
        if columns > 40 {
            let column = terminal.place_of("NOTE").1;
            let notes = (1..4).map(|row| terminal.screen().contents_between(row, column, row, column + 5));
            assert_eq!(notes.collect::<Vec<_>>(), [&*note; 3], "{screen}");
        }
    }
}

#[test]
fn on_a_narrow_terminal_a_live_line_keeps_to_its_row_and_prose_breaks_between_words() {
    let rig = slow_author("正在修改日期解析器的闰年判断并运行全部测试");
    let summary = "The change is small and every path through it has a test that fails without it";
    rig.script(
        "review",
        &format!(r#"echo '{{"verdict": "approve", "summary": "{summary}", "findings": []}}'"#),
    );
    let mut terminal = rig.on_terminal(40, &["run", "Greet"]);
    watch_author(&rig, &mut terminal, 1, "正在修改");
    see_time_pass(&mut terminal);
    assert!(terminal.text().lines().last().unwrap().contains("execute"), "{}", terminal.text());
    rig.release("writing");
    terminal.answer("eave:", "l");
    let screen = terminal.ends(3);
    assert_contains(&screen, "`maestro reject 1 --reason \"…\"`");
    assert_contains(&screen.split_whitespace().collect::<Vec<_>>().join(" "), summary);
}

#[test]
fn escapes_from_users_and_agents_stay_text() {
    // Each would hide the cursor and clear the screen.
    let (raw, for_printf, shown) = ("\x1b[?25l\x1b[2J", r"\033[?25l\033[2J", "␛[?25l␛[2J");
    let rig = Rig::new(&format!("verify = '''printf 'gate{for_printf}'; ! mkdir $SHARED/tried'''"));
    rig.script(
        "execute",
        &format!(
            r#"say() {{ printf "$1{for_printf}\n"; }}; hold start.1; say action; hold writing; say line > "$(say file)"; say report"#
        ),
    );
    rig.script(
        "review",
        r#"printf '%s' '{"verdict": "approve", "summary": "review\u001b[?25l\u001b[2J", "findings": []}'"#,
    );
    let mut terminal = rig.on_terminal(100, &["run", &format!("title{raw}")]);
    watch_author(&rig, &mut terminal, 1, &format!("action{shown}"));
    rig.release("writing");
    terminal.answer(ASKED, "d");
    terminal.answer(ASKED, "l");
    let screen = terminal.ends(3);
    for source in ["title", "gate", "report", "file", "review", "+line"] {
        assert_contains(&screen, &format!("{source}{shown}"));
    }
    for command in [&["list"][..], &["show", "1"], &["logs", "1"], &["events"], &[]] {
        assert_contains(&rig.on_terminal(200, command).ends(0), shown);
    }
}

#[test]
fn a_takeover_gives_the_terminal_and_ctrl_c_to_the_persons_shell() {
    let mut rig = Rig::new("");
    rig.env.insert("PS1".into(), "yours>".into());
    rig.settled(rig.add("Greet", &[]), Status::ExecReview);
    let mut terminal = rig.on_terminal(80, &["takeover", "1"]);
    terminal.until("the shell", |text| text.ends_with("yours>"));
    terminal.press(CTRL_C);
    terminal.until("its next prompt", |text| text.matches("yours>").count() == 2);
    terminal.answer("yours>", "echo by hand > mine.txt; exit");
    terminal.ends(0);
    rig.land(1);
    assert_eq!(rig.on_main("mine.txt").as_deref(), Some("by hand\n"));
}
