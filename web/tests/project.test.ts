import { existsSync } from "node:fs";
import { join } from "node:path";

import { answers } from "./rig/installation";
import { button, confirm, expect, link, open, region, test, visit } from "./rig/test";

test("a change waits in the queue and is tested there, shows in the charts, and has its worktree removed", async ({
  page,
  maestro,
}) => {
  const onAMerge = `echo 'Testing the merge'; until test -e ${maestro.folder}/scripts/tested; do sleep 0.05; done`;
  maestro.script(
    "code-review.2",
    answers({ verdict: "reject", summary: "No.", findings: [{ severity: "must_fix", problem: "Wrong." }] }),
  );
  await maestro.init(`verify = """test ! -e meanwhile.txt || { ${onAMerge}; }"""\nmax_retries = 0`);
  await maestro.add("Count");
  await maestro.add("Miscount");
  await maestro.settle();
  const { worktree } = await maestro.show(1);
  await open(page, maestro, "/queue");
  const queue = region(page, "In the queue");

  await button(page, "Pause the project").click();
  await expect(page.getByText("The project is paused")).toBeVisible();
  maestro.write("storefront/meanwhile.txt", "The target moves on.");
  maestro.git("add", ".");
  maestro.git("commit", "--message=Meanwhile");
  await maestro.run("approve", "1");
  await expect(queue).toContainText(/Count.*In line/);
  await button(page, "Resume").click();
  await expect(queue).toContainText(/Count.*Being tested/);
  // More happens during the test than the page keeps of the project's events.
  maestro.write("backlog.md", Array.from({ length: 600 }, (_, index) => `- [ ] Part ${index}\n`).join(""));
  await maestro.run("import", "--hold", join(maestro.folder, "backlog.md"));
  await page.reload();
  await expect(region(page, "Latest test of a merged tree")).toContainText("Testing the merge");
  maestro.release("tested");
  await expect(region(page, "Recently done")).toContainText("Count");
  await expect(queue).toContainText("Nothing is landing");

  await link(page, "Stats").click();
  await button(page, "Runs").click();
  await expect(page.locator(".tiles b").first()).toHaveText("1");
  await expect(region(page, "By role").getByRole("row")).toHaveText([/^Reviewer\d/, "Author2"]);
  await expect(region(page, "By task").getByRole("row", { name: "#1 Count" })).toHaveText(/3$/);
  await expect(region(page, "What sends work back").getByRole("row")).toHaveText(["Code review1 / 2"]);

  await maestro.run("cancel", "2");
  await link(page, "Settings").click();
  await button(page, "Measure").click();
  await expect(region(page, "Disk")).toContainText(/take [1-9][\d.]* k?B/);
  expect(existsSync(worktree!)).toBe(true);
  await button(page, "Remove them").click();
  await expect(region(page, "Disk")).toContainText("Freed");
  expect(existsSync(worktree!)).toBe(false);
});

test("settings are saved from the form and as TOML, a fault is refused with its reason, and the doctor sees them", async ({
  page,
  maestro,
}) => {
  await maestro.init();
  await open(page, maestro, "/settings");
  const concurrency = page.getByLabel("Tasks at once");
  await concurrency.fill("0");
  await concurrency.press("Enter");
  await expect(page.getByRole("alert")).toContainText("concurrency must be above zero");
  await concurrency.fill("3");
  await concurrency.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Saved");
  expect(await maestro.run("config", "get", "concurrency")).toBe("3");

  await page.getByLabel("Land changes without asking").click();
  await expect(page.getByLabel("Land changes without asking")).toBeChecked();

  await button(page, "Edit all settings").click();
  const toml = page.getByLabel("TOML");
  await expect(toml).toHaveValue(/auto_approve_exec = true/);
  const mistyped = 'agent = "scripted"\nconcurency = 5\n';
  await toml.fill(mistyped);
  await confirm(page, "Save");
  await expect(page.getByRole("alert")).toContainText(/line 2.*concurency/i);
  await expect(toml).toHaveValue(mistyped);
  await toml.fill(mistyped.replace("concurency", "concurrency"));
  await confirm(page, "Save");
  await expect(concurrency).toHaveValue("5");

  await button(page, "Check").click();
  await expect(region(page, "Health").locator(".attention")).toContainText(["No verify command is set"]);
  await expect(region(page, "Health").locator(".good")).toContainText(["Agent scripted is"]);
});

test("an agent that is not logged in or is at its limit gets a banner, and then its steps and cost are shown", async ({
  page,
  maestro,
}) => {
  // A stand-in for Claude Code, which replays what the real program once printed.
  const streams = join(import.meta.dirname, "../../crates/agents/tests/agents/streams");
  const replay = (name: string, then: string) =>
    maestro.write(
      "bin/replay",
      `#!/bin/sh\ncat >/dev/null\ncat ${streams}/claude-${name}.jsonl\n${then}\n`,
      0o755,
    );
  replay("no-credentials", "exit 1");
  maestro.configure('[agents.replay]\nkind = "claude"\ncommand = ["replay"]');
  await maestro.init('verify = "true"\nagents.executor = "replay"');
  await maestro.add("Edit a file");
  await open(page, maestro);
  await expect(page.getByRole("alert")).toContainText("replay is not logged in");

  replay("429", "exit 1");
  await button(page, "Try now").click();
  await expect(page.locator(".banners")).toContainText(/replay reached a .* limit.*Next try/);

  replay("success", "echo world >a.txt");
  await button(page, "Try now").click();
  await expect(region(page, "Needs you")).toContainText(/\$0\.0[12]/);
  await expect(page.getByRole("alert")).toHaveCount(0);
  const run = (await maestro.show(1)).runs.findLast(({ step }) => step === "execute");
  await visit(page, `/tasks/1/transcript?log=${run!.id}`);
  await expect(page.locator(".log .call")).toHaveText([/^Read/, /^Edit/, /git commit/]);
  await expect(page.locator(".log .result").first()).toContainText("hello");
});

test.describe("in a Chinese browser", () => {
  test.use({ locale: "zh-CN" });

  test("the board is Chinese, unless config.toml says otherwise", async ({ page, maestro }) => {
    await maestro.init();
    await maestro.add("Wait", "--hold");
    await open(page, maestro);
    await expect(region(page, "待开始")).toContainText("就绪");
    await expect(region(page, "待开始")).not.toContainText("waiting.held");
    await maestro.run("start", "1");
    await region(page, "等你处理").getByRole("link").click();
    await button(page, "更多").click();
    await button(page, "导出为拉取请求").click();
    await expect(page.getByRole("dialog").locator("pre").last()).toContainText("门禁");

    maestro.configure('language = "en"');
    await page.reload();
    await expect(button(page, "Request changes")).toBeVisible();
  });
});
