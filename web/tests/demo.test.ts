import type { Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";

import { BINARY, type Installation } from "./rig/installation";
import { button, expect, region, test } from "./rig/test";

/** Opens the address that a demo prints, and after `watch` ends the demo as Ctrl-C does. */
async function play(page: Page, { env }: Installation, show: string, watch: () => Promise<void>) {
  const demo = spawn(BINARY, ["demo", show, "--board", "--no-open"], { env });
  const ended = once(demo, "exit");
  let notes = "";
  demo.stderr.on("data", (text) => (notes += String(text)));
  try {
    await page.goto(String(await once(demo.stdout, "data")).trim());
    await watch();
    await expect.poll(() => notes).toContain("Ctrl-C");
  } finally {
    demo.kill("SIGINT");
  }
  expect(await ended).toEqual([0, null]);
}

test("the demo plays on the board, and leaves a change to approve", ({ page, maestro }) =>
  play(page, maestro, "tasks", async () => {
    await expect(region(page, "Working")).toContainText("Add is_leap_year");
    await region(page, "Needs you").getByRole("link", { name: "Add initials" }).click({ timeout: 80_000 });
    await button(page, /^Approve/).click();
    await expect(button(page, "Done 5")).toBeVisible();
  }));

test("the forge demo plays on the forge's page, to its end", ({ page, maestro }) =>
  play(page, maestro, "forge", async () => {
    await page.getByRole("link", { name: /^Forge/ }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("a CLI that splits bills");
    await expect(page.locator("[aria-current=step]")).toHaveText("Done", { timeout: 80_000 });
    await expect(region(page, "Timeline")).toContainText("1 failure");
  }));
