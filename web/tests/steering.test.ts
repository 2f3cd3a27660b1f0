import type { Page } from "@playwright/test";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { answers } from "./rig/installation";
import { button, confirm, expect, link, open, region, test } from "./rig/test";

async function choose(page: Page, action: string) {
  await button(page, "More").click();
  await button(page, action).click();
}

test("a spec is sent back, edited at its gate, and reaches the author as edited", async ({
  page,
  maestro,
}) => {
  const spec = (spec: string) => answers({ spec, acceptance: ["It counts"] });
  maestro.script(
    "spec",
    `case $prompt in *"Too vague"*) ${spec("Count to three.")};; *) ${spec("Count.")};; esac`,
  );
  maestro.script("execute", `printf %s "$prompt" | grep 'Count to four\\|It stops' >told.txt`);
  await maestro.init();
  await maestro.settle(await maestro.add("Counter", "--complexity", "medium"));
  await open(page, maestro, "/tasks/1");

  await button(page, "Request changes").click();
  await page.getByLabel("What should change?").fill("Too vague");
  await confirm(page, "Send back");
  await expect(page.getByRole("status")).toHaveText("Sent #1 back");
  await maestro.settle(1);
  await region(page, "Needs you").getByRole("link").click();
  await expect(region(page, "Spec")).toContainText("Count to three.");
  await expect(region(page, "Timeline")).toContainText("Too vague");

  await region(page, "Spec").getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Approach").fill("Count to four.");
  await page.getByLabel("Acceptance criteria").fill("It counts\nIt stops");
  await expect(button(page, "Approve")).toBeDisabled();
  await button(page, "Save").click();
  await expect(region(page, "Spec").getByRole("listitem")).toHaveText(["It counts", "It stops"]);
  await button(page, "Approve").click();
  await region(page, "Needs you").getByRole("link", { name: "Review change" }).click();
  await expect(region(page, "told.txt")).toContainText(/Count to four.*It stops/);
});

test("a plan is edited at its gate, and its subtasks appear as a graph", async ({ page, maestro }) => {
  const subtasks = [
    { title: "Needless", complexity: "easy" },
    { title: "Store", complexity: "easy", deps: [1] },
    { title: "Show", complexity: "easy", deps: [2] },
  ];
  maestro.script("decompose", answers({ plan: "In three parts.", subtasks }));
  await maestro.init();
  await maestro.settle(await maestro.add("Wish list", "--complexity", "hard"));
  await open(page, maestro);
  await region(page, "Needs you").getByRole("link").click();

  await region(page, "Plan").getByRole("button", { name: "Edit" }).click();
  await button(page, "Remove subtask 1").click();
  const after = page.getByRole("group", { name: "Subtask 2" }).getByLabel("After");
  await after.fill("3");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("form a cycle");
  await after.fill("1");
  await button(page, "Add a subtask").click();
  await page.getByRole("group", { name: "Subtask 4" }).getByLabel("Title").fill("Share");
  await page.getByRole("group", { name: "Subtask 4" }).getByLabel("After").fill("3");
  await button(page, "Save").click();
  await button(page, "Approve").click();

  await region(page, "Working").getByRole("link", { name: "Wish list" }).click();
  const graph = page.getByRole("group", { name: "Dependencies" });
  await expect(graph.getByRole("link")).toHaveText([/^Store/, /^Show/, /^Share/]);
  await expect(graph.locator(".edge")).toHaveCount(2);
  expect((await maestro.show(4)).deps).toEqual([3]);
});

test("a held task is edited, paused, started, answered and cancelled", async ({ page, maestro }) => {
  const ask = answers({ blocked: "Which currency?" });
  maestro.script("execute", `case $prompt in *"Use euros"*) echo EUR >currency ;; *) ${ask};; esac`);
  await maestro.init();
  await maestro.add("Prices", "--hold");
  await open(page, maestro);
  await region(page, "Up next").getByRole("link").click();

  await choose(page, "Edit");
  await page.getByLabel("Title").fill("Show prices");
  await confirm(page, "Save");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Show prices #1");
  await choose(page, "Pause");
  await button(page, "Resume").click();
  await button(page, "Start").click();
  await expect(page.getByText("Which currency?").first()).toBeVisible();
  await button(page, "Retry").click();
  await page.getByLabel("Note for the agent").fill("Use euros");
  await confirm(page, "Retry");
  await expect(page.getByText("awaits your approval")).toBeVisible();
  await choose(page, "Cancel task");
  await confirm(page, "Cancel task");
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();
});

test("a task is taken over, has a red gate waived, and is exported, landed and reverted", async ({
  page,
  maestro,
}) => {
  await maestro.init('verify = "test ! -e broken"\nmax_retries = 0');
  maestro.script("execute", "touch broken");
  await maestro.settle(await maestro.add("Write the guide", "--scope", "broken"));
  await open(page, maestro, "/tasks/1");
  const [dialog, timeline] = [page.getByRole("dialog"), region(page, "Timeline")];

  await expect(timeline).toContainText("verifyfailed");
  await button(page, "More").click();
  await expect(button(page, "Take over")).toBeVisible();
  await expect(button(page, "Waive red gates")).toHaveCount(0);
  await button(page, "Take over").click();
  await confirm(page, "Take over");
  const worktree = await dialog.locator("pre").first().innerText();
  rmSync(join(worktree, "broken"));
  writeFileSync(join(worktree, "guide.md"), "By hand\n");
  await button(page, "Close").click();
  await button(page, "Resume").click();

  await expect(timeline).toContainText("scopefailed");
  await expect(button(page, "Retry")).toBeVisible();
  await choose(page, "Waive red gates");
  await expect(dialog).toContainText("Accepts scope for this commit only");
  await confirm(page, "Waive red gates");
  await expect(link(page, "Review the change")).toBeVisible();
  await expect(timeline).toContainText("scopewaived");

  await choose(page, "Export for a pull request");
  const exported = await maestro.json<{ push: string; title: string; body: string }>("export", "1");
  await expect(dialog.locator("pre")).toHaveText([exported.push, exported.title, exported.body]);
  await button(page, "Close").click();

  await maestro.run("approve", "1");
  await expect(timeline).toContainText("Landed on main");
  expect(maestro.git("show", "main:guide.md")).toBe("By hand");
  await choose(page, "Revert");
  await confirm(page, "Revert");
  await link(page, "Review the change").click();
  await expect(region(page, "guide.md").locator(".diff-code-delete")).toHaveText("By hand");
  await button(page, /^Approve/).click();
  await expect(button(page, "Done 2")).toBeVisible();
  expect(maestro.git("ls-tree", "--name-only", "main")).toBe("README.md");
});
