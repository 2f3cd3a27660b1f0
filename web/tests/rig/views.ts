import type { Page } from "@playwright/test";

import { en } from "../../src/text/en";
import { button, expect, link, region, visit } from "./test";

/** Takes a look at the view on screen. */
export type Look = (view: string) => Promise<void>;

/** Comes to each view of the showcase in turn, on a board that uses the words `t`. */
export async function walkThroughViews(page: Page, look: Look, t = en) {
  const sees = (text: string) => expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
  const lookAt = async (view: string, path: string, text: string) => {
    await visit(page, path);
    await sees(text);
    await look(view);
  };
  const lookAndClose = async (view: string, text: string) => {
    await sees(text);
    await look(view);
    await page.keyboard.press("Escape");
  };

  await sees("Apply coupons");
  await look("board");
  await button(page, t.form.newTask).click();
  await lookAndClose("new-task", t.form.hold);
  await page.keyboard.press("?");
  await lookAndClose("keys", t.keys.cards);

  await visit(page, "/tasks/2/changes");
  await expect(region(page, "tests/cart.test.ts")).toContainText("rounds to cents");
  await sees("less than nothing");
  await look("review");
  if (await button(page, t.review.split).isVisible()) await button(page, t.review.split).click();
  await region(page, "src/cart.ts").getByLabel(t.review.commentOn(10)).click();
  await look("comment");
  await link(page, t.task.overview).click();
  await sees(t.timeline.attempt(1));
  await look("task");
  await button(page, t.actions.more).click();
  await button(page, t.actions.export).click();
  await lookAndClose("export", "git push");

  await lookAt("transcript", "/tasks/7/transcript", "Edit src/cart.ts");
  await lookAt("spec", "/tasks/3", t.plan.acceptance);
  await lookAt("plan", "/tasks/4", "Share a list by link");
  await region(page, t.subject.plan).getByRole("button", { name: t.actions.edit }).click();
  await look("plan-editor");
  await lookAt("subtasks", "/tasks/6", t.plan.progress(0, 4));
  await lookAt("parked", "/tasks/5", "past orders");
  await visit(page, "/tasks/12");
  await sees("task-12.txt");
  await button(page, t.actions.more).click();
  await lookAndClose("red-gate", t.actions.waive);

  await lookAt("queue", "/queue", "Ran 42 tests");
  await lookAt("stats", "/stats", t.stats.byRole);
  await lookAt("settings", "/settings", t.setting.verify[0]);
  await button(page, t.settings.check).click();
  await expect(region(page, t.settings.health)).toContainText("scripted");
  await region(page, t.settings.disk).scrollIntoViewIfNeeded();
  await look("health");
  await button(page, t.settings.editAll).click();
  await lookAndClose("all-settings", "TOML");
}
