import { join } from "node:path";

import { answers } from "./rig/installation";
import { visit } from "./rig/showcase";
import { button, expect, region, test } from "./rig/test";

test("a plan is edited at its gate, and its subtasks appear as a graph", async ({ page, maestro }) => {
  const subtasks = [
    { title: "Needless", complexity: "easy" },
    { title: "Store", complexity: "easy", deps: [1] },
    { title: "Show", complexity: "easy", deps: [2] },
  ];
  maestro.script("decompose", answers({ plan: "In three parts.", subtasks }));
  await maestro.init();
  await maestro.settle(await maestro.add("Wish list", "--complexity", "hard"));
  await page.goto(await maestro.address());
  await region(page, "Needs you").getByRole("link").click();

  await region(page, "Plan").getByRole("button", { name: "Edit" }).click();
  await button(page, "Remove subtask 1").click();
  const after = page.getByRole("group", { name: "Subtask 2" }).getByLabel("After");
  await after.fill("3");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("form a cycle");
  await after.fill("1");
  await button(page, "Save").click();
  await button(page, "Approve").click();

  await region(page, "Working").getByRole("link", { name: "Wish list" }).click();
  const graph = page.getByRole("group", { name: "Dependencies" });
  await expect(graph.getByRole("link")).toHaveText([/^Store/, /^Show/]);
  await expect(graph.locator(".edge")).toHaveCount(1);
  expect((await maestro.show(3)).deps).toEqual([2]);
});

test("a held task is edited, started, answered and cancelled", async ({ page, maestro }) => {
  const ask = answers({ blocked: "Which currency?" });
  maestro.script("execute", `case $prompt in *"Use euros"*) echo EUR >currency ;; *) ${ask};; esac`);
  await maestro.init();
  await maestro.add("Prices", "--hold");
  await page.goto(await maestro.address());
  await region(page, "Up next").getByRole("link").click();
  const choose = async (action: string) => {
    await button(page, "More").click();
    await button(page, action).click();
  };
  const confirm = (action: string) =>
    page.getByRole("dialog").getByRole("button", { name: action, exact: true }).click();

  await choose("Edit");
  await page.getByLabel("Title").fill("Show prices");
  await confirm("Save");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Show prices #1");
  await button(page, "Start").click();
  await expect(page.getByText("Which currency?").first()).toBeVisible();
  await button(page, "Retry").click();
  await page.getByLabel("Note for the agent").fill("Use euros");
  await confirm("Retry");
  await expect(page.getByText("awaits your approval")).toBeVisible();
  await choose("Cancel task");
  await confirm("Cancel task");
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();
});

test("a setting is saved, a bad one is refused with its reason, and a pause is shown", async ({
  page,
  maestro,
}) => {
  await maestro.init();
  await page.goto(await maestro.address());
  await expect(page.getByText("No tasks yet")).toBeVisible();
  await visit(page, "/settings");
  const concurrency = page.getByLabel("Tasks at once");
  await concurrency.fill("0");
  await concurrency.press("Enter");
  await expect(page.getByRole("alert")).toContainText("concurrency must be above zero");
  await concurrency.fill("3");
  await concurrency.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Saved");
  expect(await maestro.run("config", "get", "concurrency")).toBe("3");

  await maestro.run("pause");
  await expect(page.getByText("The project is paused")).toBeVisible();
  await button(page, "Resume").click();
  await expect(button(page, "Pause the project")).toBeVisible();
});

test("an agent that is not logged in gets a banner, and then its steps and cost are shown", async ({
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
  await page.goto(await maestro.address());
  await expect(page.getByRole("alert")).toContainText("replay is not logged in");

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
    await page.goto(await maestro.address());
    await expect(region(page, "待开始")).toContainText("就绪");
    await expect(region(page, "待开始")).not.toContainText("waiting.held");
    maestro.configure('language = "en"');
    await page.reload();
    await expect(region(page, "Up next")).toContainText("It is on hold");
  });
});
