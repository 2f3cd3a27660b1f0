import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";

import { expect } from "./test";

/** That the view has no serious axe finding, and does not scroll sideways. */
export async function expectUsable(page: Page, view: string) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const findings = serious.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  const overflowing = await page.evaluate(() =>
    [...document.querySelectorAll("html, .scroller, dialog")]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => `too wide: ${box.className || box.tagName}`),
  );
  expect.soft([...findings, ...overflowing], view).toEqual([]);
}
