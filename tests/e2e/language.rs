//! Simplified Chinese, by locale or by `language`.

use maestro_rules::Status;

use crate::rig::{Ran, Rig, assert_contains};

const ASKED: &str = "Write your prose in Simplified Chinese";

fn in_chinese(rig: &Rig, args: &[&str]) -> Ran {
    rig.maestro(args).env("LANG", "zh_CN.UTF-8").output().unwrap().into()
}

#[test]
fn a_project_keeps_its_locale_whichever_shell_started_the_daemon_and_json_stays_english() {
    let rig = Rig::unregistered();
    rig.ok(&["daemon", "start"]);
    assert_contains(&in_chinese(&rig, &["init"]).stdout, "已注册");
    rig.ok(&["config", "set", "sandbox_write", &format!("[{:?}]", rig.shared)]);
    let id = rig.add("Write a file", &[]);
    rig.settled(id, Status::ExecReview);
    assert_contains(&rig.prompt(id, "execute", 1), ASKED);
    assert_contains(&rig.prompt(id, "code-review", 1), ASKED);

    assert_contains(&in_chinese(&rig, &[]).stdout, "变更等待你批准");
    assert_contains(&in_chinese(&rig, &["export", "1"]).stdout, "## 智能体评审");
    assert_contains(&in_chinese(&rig, &["show", "9"]).stderr, "任务 9 不存在");
    for args in [&["show", "1"][..], &["export", "1"], &["doctor"], &["show", "9"], &["show", "x"]] {
        let args = [args, &["--json"]].concat();
        let (chinese, english) = (in_chinese(&rig, &args), rig.run(&args));
        assert_eq!((chinese.stdout, chinese.stderr), (english.stdout, english.stderr));
    }

    rig.configure("language = 'en'");
    assert_contains(&in_chinese(&rig, &[]).stdout, "awaits your approval");
    let id = rig.add("Write another", &[]);
    rig.settled(id, Status::ExecReview);
    assert!(!rig.prompt(id, "execute", 1).contains(ASKED));
}

#[test]
fn help_usage_errors_and_faults_in_the_file_itself_follow_the_language() {
    let rig = Rig::empty();
    rig.configure("language = 'zh-CN'\nprot = 1");
    assert_contains(&rig.refused(&["doctor"]), "第 2 行：未知的键 `prot`");
    let help = rig.ok(&["add", "--help"]);
    ["用法：", "用一句话说明要做什么", "先写规格", "[默认：easy]", "显示帮助"]
        .iter()
        .for_each(|part| assert_contains(&help, part));
    assert_contains(&rig.ok(&["help"]), "把任务一路做到合入");
    let mistakes = [
        (&["lsit"][..], "无法识别的子命令 'lsit'"),
        (&["list", "--unfinishd"], "有一个相近的参数：'--unfinished'"),
        (&["show"], "缺少以下必需的参数"),
        (&["show", "x"], "值 'x' 不适用于 '<ID>': 任务编号是数字"),
    ];
    for (args, part) in mistakes {
        let ran = rig.run(args);
        assert_eq!(ran.code, Some(2));
        assert_contains(&ran.stderr, part);
    }
}

#[test]
fn a_language_with_no_catalogue_is_refused() {
    let rig = Rig::empty();
    rig.configure("language = 'fr'");
    let error = rig.refused(&["doctor"]);
    assert_contains(&error, "`fr` is not known in `language`");
    assert_contains(&error, "`zh-CN`");
}
