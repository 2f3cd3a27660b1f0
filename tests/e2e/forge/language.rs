//! Forge's fixed texts in Chinese.

use super::{CONTINUE, START};
use crate::rig::{Rig, assert_contains};

#[track_caller]
fn assert_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert_contains(text, part));
}

#[test]
fn documents_and_summaries_are_in_chinese() {
    let rig = Rig::for_forge("core", "");
    rig.configure("language = 'zh-CN'");
    rig.plays("module-review", "verdict must_fix 'Wrong.' core-1 must_fix 'Slow.' core-1");
    let summary =
        ["锻造 · 阶段：design · 状态：", "下一步：", "最近输出：", "总耗时：", "失败次数：0", "超时次数：0"];
    assert_all(&rig.pauses(&START), &summary);
    assert_contains(&rig.doc("features.md"), "## 澄清结论");
    assert_contains(&rig.prompts("clarify")[0], "Simplified Chinese");
    assert_contains(&rig.refused(&START), "检测到锻造正在运行中（当前阶段：design）。");

    rig.pauses(&CONTINUE);
    assert_all(
        &rig.pauses(&CONTINUE),
        &["已超过5轮，建议回退设计阶段或跳过标记债务。", "流程已锁住，正在等待审查。"],
    );
    assert_contains(&rig.doc("module-review.md"), "## 必须改\n\n- 问题描述：Wrong.");
    assert_eq!(rig.mirrored().last_review_issue, "Wrong.（共2项）");

    let end = rig.finishes(&["锻造继续", "--accept-debt"]);
    assert_all(&end, &["锻造完成。以下是你产品的核心功能路径：", "建议通跑一遍验证功能是否正常。"]);
}
