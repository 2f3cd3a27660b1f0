// Prints a line of JSON for each figure. Every load is in a new browser profile, with nothing cached.

import type { Browser, Page } from "@playwright/test";
import { join } from "node:path";

import type { Installation } from "./rig/installation";
import { expect, region, test } from "./rig/test";

const TASKS = 10_000;
const FILES = 5000;
const LOADS = 5;

/** By the page's own clock: from the start of navigation until the frame after `selector` first matches. */
async function timeUntil(page: Page, address: string, selector: string): Promise<number> {
  await page.addInitScript((selector) => {
    const shown = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { childList: true, subtree: true });
    });
    Object.assign(window, { shown });
  }, selector);
  await page.goto(address);
  return page.evaluate<number>("window.shown");
}

interface Figure {
  name: string;
  path: string;
  selector: string;
  /** That what was timed is whole, and works. */
  check: (page: Page) => Promise<void>;
}

async function measure(browser: Browser, maestro: Installation, { name, path, selector, check }: Figure) {
  const times: number[] = [];
  while (times.length < LOADS) {
    const page = await browser.newPage();
    times.push(
      Math.round(await timeUntil(page, (await maestro.address()).replace("#", `${path}#`), selector)),
    );
    await check(page);
    await page.close();
  }
  console.log(
    JSON.stringify({ name, median_ms: times.toSorted((a, b) => a - b)[LOADS >> 1], all_ms: times }),
  );
}

test("10,000 tasks", async ({ browser, maestro }) => {
  await maestro.init('autonomy = "manual"');
  const title = (index: number) => `- [ ] Move page ${index + 1} of the catalogue to the new layout\n`;
  maestro.write("backlog.md", Array.from({ length: TASKS }, (_, index) => title(index)).join(""));
  await maestro.run("import", join(maestro.folder, "backlog.md"));
  await measure(browser, maestro, {
    name: "board_10000_tasks",
    path: "",
    selector: ".card",
    check: async (page) => {
      await expect(region(page, "Up next").getByRole("heading")).toContainText("10,000");
      await page.getByLabel("Search tasks").fill("page 9999");
      await expect(page.locator(".card")).toHaveCount(1);
    },
  });
});

test("5,000 files", async ({ browser, maestro }) => {
  maestro.script(
    "execute",
    `for folder in $(seq 50); do
      mkdir -p src/$folder
      for file in $(seq ${FILES / 50}); do echo "export const n = $folder * $file;" >src/$folder/$file.ts; done
    done
    rm src/1/1.ts src/1/2.ts; seq 200000 >package-lock.json; printf '\\0\\1' >logo.png`,
  );
  await maestro.init('verify = "true"\nmax_diff_lines = 100000');
  await maestro.settle(await maestro.add("Generate the modules"));
  await measure(browser, maestro, {
    name: "diff_summary_5000_files",
    path: "/tasks/1/changes",
    selector: ".tree li",
    check: async (page) => {
      await expect(page.getByRole("heading", { name: "5,000 files" })).toBeVisible();
      await page.getByLabel("Filter files").fill("src/9/99");
      await page.getByTitle("src/9/99.ts").click();
      await expect(region(page, "src/9/99.ts")).toContainText("9 * 99");
    },
  });
});
