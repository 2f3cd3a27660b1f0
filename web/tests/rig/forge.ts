import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { en } from "../../src/text/en";
import type { Installation } from "./installation";
import { button, confirm, expect, link, open, region } from "./test";
import type { Look } from "./views";

/** The scripted product that the Rust tests have forge build. */
const PRODUCT = readFileSync(join(import.meta.dirname, "../../../tests/e2e/forge/product.sh"), "utf8");

const STEPS = {
  clarify: `case $prompt in *"Which currency?"*"Answer: Euros"*) clarify 'Show the shares in euros' ;; *) clarify ;; esac`,
  design: `case $prompt in *"Use awk"*) design 'Two modules of awk.' ;; *) design 'Two modules of shell functions.' ;; esac`,
  breakdown: "breakdown",
  implement: "implement",
  "architecture-review": "verdict",
  "task-review": "verdict",
  "module-review": `if [ $MODULE = cli ]; then verdict suggestion 'Print a usage line when no name is given.' cli-1; else verdict; fi`,
  "system-review": "hold_until system; verdict",
};

export function scriptForge(maestro: Installation, otherwise: Partial<typeof STEPS> = {}) {
  const start = `PROMPT=$(mktemp); printf '%s\\n' "$prompt" >"$PROMPT"; MODULES='core cli'\n${PRODUCT}`;
  for (const [step, script] of Object.entries({ ...STEPS, ...otherwise })) {
    maestro.script(step, `${start}\n${script}`);
  }
}

/** Takes a forge from its idea to done, on a board that uses the words `t`. */
export async function walkThroughForge(page: Page, maestro: Installation, look: Look, t = en) {
  scriptForge(maestro);
  await maestro.init("");
  await open(page, maestro);
  const [pause, documents] = [region(page, t.lanes.needsYou), region(page, t.forge.documentsLabel)];

  await link(page, t.pages.forge).click();
  await page.getByRole("textbox", { name: t.forge.idea }).fill("A CLI that splits bills");
  await page.getByLabel(t.forge.depth).selectOption("hands-off");
  await page.getByLabel(t.forge.research).uncheck();
  await look("forge-start");
  await button(page, t.forge.start).click();

  await expect(page.getByLabel("Which currency?")).toHaveValue("None");
  await page.getByLabel("Which currency?").fill("Euros");
  await expect(documents).toContainText("Split a bill");
  await look("forge-questions");
  await button(page, t.forge.revise).click();
  await expect(documents).toContainText("Show the shares in euros");

  await button(page, t.actions.edit).click();
  const editor = documents.getByRole("textbox");
  await editor.fill((await editor.inputValue()).replace("Split a bill", "Split a bill evenly"));
  await expect(button(page, t.forge.confirm)).toBeDisabled();
  await button(page, t.save).click();
  await button(page, t.forge.confirm).click();

  await expect(pause).toContainText("docs/architecture.md");
  await expect(documents).toContainText("Two modules of shell");
  await page.getByLabel(t.forge.feedback).fill("Use awk");
  await button(page, t.forge.revise).click();
  await expect(documents).toContainText("Two modules of awk");
  await button(page, t.forge.confirm).click();
  await expect(region(page, t.forge.modules)).toContainText("Print a usage line", { timeout: 60_000 });
  await expect(page.locator("[aria-current=step]")).toContainText(t.forge.phases.system_review);
  await look("forge-modules");

  maestro.release("system");
  await button(page, t.forge.analyse).click();
  await expect(button(page, t.form.add)).toBeVisible();
  await look("forge-done");
}

/** A forge whose design fails, whose task review never passes, and which is given up. */
export async function walkThroughSetbacks(page: Page, maestro: Installation, look: Look, t = en) {
  scriptForge(maestro, {
    design: `case $prompt in *"The tasks overlap"*) design 'A second design.' ;; *"Try shell"*) design ;; *) exit 1 ;; esac`,
    "task-review": "verdict must_fix 'The tasks overlap.' core-1",
    implement: "hold_until never",
  });
  await maestro.init("max_retries = 0");
  await maestro.runToRest("forge", "A CLI that splits bills", "--no-research");
  await maestro.runToRest("forge", "continue");
  await open(page, maestro);
  const pause = region(page, t.lanes.needsYou);
  const feedback = page.getByLabel(t.forge.feedback);
  const reachTheCap = async () => {
    await button(page, t.forge.confirm).click();
    await expect(button(page, t.forge.acceptDebt)).toBeVisible({ timeout: 60_000 });
  };

  await link(page, t.forge.open).click();
  await expect(pause).toContainText("MAESTRO_STEP=design");
  await look("forge-failure");
  await feedback.fill("Try shell");
  await button(page, t.actions.retry).click();

  await reachTheCap();
  await expect(region(page, t.forge.reviews)).toContainText("The tasks overlap.");
  await look("forge-round-cap");
  await button(page, t.forge.redesign).click();
  await expect(region(page, t.forge.documentsLabel)).toContainText("A second design");

  await reachTheCap();
  await feedback.fill("Split core");
  await expect(button(page, t.forge.acceptDebt)).toBeDisabled();
  await button(page, t.forge.anotherRound).click();
  await expect(feedback).toBeEmpty();
  await button(page, t.forge.acceptDebt).click();
  await expect(region(page, t.forge.documents.debt)).toContainText("The tasks overlap");
  await expect(region(page, t.lanes.working)).toContainText("core");

  await button(page, t.forge.abandon).click();
  await confirm(page, t.forge.abandon);
  await expect(region(page, t.forge.title)).toBeVisible();
}
