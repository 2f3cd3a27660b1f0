import type { Summary } from "../src/api/types";
import { expectUsable } from "./rig/axe";
import { walkThroughForge, walkThroughSetbacks } from "./rig/forge";
import { button, expect, region, test } from "./rig/test";

test("a forge is started, answered, edited and confirmed on the board, and builds what was confirmed", async ({
  page,
  maestro,
}) => {
  test.slow();
  await walkThroughForge(page, maestro, (view) => expectUsable(page, view));
  const features = maestro.git("show", "main:docs/features.md");
  expect(features).toContain("Split a bill evenly");
  expect(features).toContain("Show the shares in euros");
  expect(maestro.git("show", "main:docs/architecture.md")).toContain("Two modules of awk");

  await expect(page.getByRole("list", { name: "Phases" }).locator(".good")).toHaveCount(7);
  const moduleReviews = region(page, "Timeline").getByRole("row", { name: "Module review" });
  await expect(moduleReviews.locator(".track > div")).toHaveCount(2);
  await button(page, "Add task").click();
  await expect(page.getByRole("status")).toContainText("Added task");
  await expect(button(page, "Add task")).toHaveCount(0);
});

test("a failure is retried, a review at its cap is redesigned and then taken as debt, and the forge is abandoned", async ({
  page,
  maestro,
}) => {
  test.slow();
  await page.setViewportSize({ width: 390, height: 850 });
  await walkThroughSetbacks(page, maestro, (view) => expectUsable(page, view));
  expect(maestro.git("show", "main:docs/debt.md")).toContain("The tasks overlap");
  expect(await maestro.json<Summary[]>("list", "--unfinished")).toEqual([]);
});
