import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Installation } from "./installation";
import { button, expect, link, region } from "./test";

/** The scripted product that the Rust tests have forge build. */
const PRODUCT = readFileSync(join(import.meta.dirname, "../../../tests/e2e/forge/product.sh"), "utf8");

const STEPS = {
  clarify: `case $prompt in *"Which currency?"*"Answer: Euros"*) clarify 'Show the shares in euros' ;; *) clarify ;; esac`,
  design: "design 'Two modules of shell functions.'",
  breakdown: "breakdown",
  implement: "implement",
  "architecture-review": "verdict",
  "task-review": "verdict",
  "module-review": `if [ $MODULE = cli ]; then verdict suggestion 'Print a usage line when no name is given.' cli-1; else verdict; fi`,
  "system-review": "hold_until system; verdict",
};

/** Takes a forge from its idea to done on the board, and calls `look` at each view on the way. */
export async function walkThroughForge(
  page: Page,
  maestro: Installation,
  look: (view: string) => Promise<void>,
) {
  const start = `PROMPT=$(mktemp); printf '%s\\n' "$prompt" >"$PROMPT"; MODULES='core cli'\n${PRODUCT}`;
  for (const [step, script] of Object.entries(STEPS)) maestro.script(step, `${start}\n${script}`);
  await maestro.init("");
  await page.goto(await maestro.address());
  const [pause, documents] = [region(page, "Needs you"), region(page, "Documents")];

  await link(page, "Forge").click();
  await page.getByRole("textbox", { name: "Idea" }).fill("A CLI that splits bills");
  await page.getByLabel("Depth").selectOption("hands-off");
  await page.getByLabel("Search for similar products").uncheck();
  await look("forge-start");
  await button(page, "Start").click();

  await page.getByLabel("Which currency?").fill("Euros");
  await expect(documents).toContainText("Split a bill");
  await look("forge-questions");
  await button(page, "Have it revised").click();
  await expect(documents).toContainText("Show the shares in euros");

  await button(page, "Edit").click();
  const editor = documents.getByRole("textbox");
  await editor.fill((await editor.inputValue()).replace("Split a bill", "Split a bill evenly"));
  await expect(button(page, "Confirm")).toBeDisabled();
  await button(page, "Save").click();
  await button(page, "Confirm").click();

  await expect(pause).toContainText("docs/architecture.md");
  await expect(documents).toContainText("Two modules");
  await button(page, "Confirm").click();
  await expect(region(page, "Modules")).toContainText("Print a usage line", { timeout: 60_000 });
  await expect(page.locator("[aria-current=step]")).toContainText("System review");
  await look("forge-modules");

  maestro.release("system");
  await button(page, "Analyse").click();
  await expect(button(page, "Add task")).toBeVisible();
  await look("forge-done");
}
