// Writes every view to screenshots/, in each language, in both themes and at phone width.

import type { Page } from "@playwright/test";

import { en } from "../src/text/en";
import { zh } from "../src/text/zh";
import { walkThroughForge, walkThroughSetbacks } from "./rig/forge";
import { showcase } from "./rig/showcase";
import { open, test } from "./rig/test";
import { walkThroughViews } from "./rig/views";

const LOOKS = [
  { name: "phone", colorScheme: "light", width: 390, height: 800 },
  { name: "dark", colorScheme: "dark", width: 1360, height: 850 },
  { name: "light", colorScheme: "light", width: 1360, height: 850 },
] as const;

for (const [locale, t] of Object.entries({ en, "zh-CN": zh })) {
  const shoot = (page: Page) => async (view: string) => {
    await page.mouse.move(0, 0);
    for (const { name, colorScheme, width, height } of LOOKS) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await page.setViewportSize({ width, height });
      await page.screenshot({ path: `screenshots/${locale}/${view}-${name}.png` });
    }
  };

  test.describe(locale, () => {
    test.use({ locale });

    test("tasks", async ({ page, maestro }) => {
      await showcase(maestro);
      await open(page, maestro);
      await walkThroughViews(page, shoot(page), t);
    });

    test("forge", ({ page, maestro }) => walkThroughForge(page, maestro, shoot(page), t));

    test("setbacks", ({ page, maestro }) => walkThroughSetbacks(page, maestro, shoot(page), t));
  });
}
