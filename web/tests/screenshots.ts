// Writes every view to screenshots/, in both themes and at phone width.

import type { Page } from "@playwright/test";

import { walkThroughForge } from "./rig/forge";
import { showcase, VIEWS } from "./rig/showcase";
import { test } from "./rig/test";

const LOOKS = [
  { name: "phone", colorScheme: "light", width: 390, height: 800 },
  { name: "dark", colorScheme: "dark", width: 1360, height: 850 },
  { name: "light", colorScheme: "light", width: 1360, height: 850 },
] as const;

async function inEachLook(page: Page, show: (take: (view: string) => Promise<unknown>) => Promise<unknown>) {
  for (const { name, colorScheme, width, height } of LOOKS) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height });
    await show((view) => page.screenshot({ path: `screenshots/${view}-${name}.png` }));
  }
}

test("tasks", async ({ page, maestro }) => {
  await showcase(maestro);
  await page.goto(await maestro.address());
  await inEachLook(page, async (take) => {
    for (const [view, open] of VIEWS) {
      await open(page);
      await page.mouse.move(0, 0);
      await take(view);
    }
  });
});

test("forge", async ({ page, maestro }) => {
  await walkThroughForge(page, maestro, (view) => inEachLook(page, (take) => take(view)));
});
