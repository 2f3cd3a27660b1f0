import type { Page } from "@playwright/test";
import { join } from "node:path";

import { button, confirm, expect, open, press, region, test } from "./rig/test";

/** In pixels, between the cards of the first lane. */
const gaps = (page: Page) =>
  page.locator(".upNext .card").evaluateAll((cards) => {
    const boxes = cards.map((card) => card.getBoundingClientRect());
    return boxes.slice(1).map(({ top }, index) => Math.round(top - boxes[index]!.bottom));
  });

test("tasks are searched and filtered, and reached by keys and at phone width", async ({ page, maestro }) => {
  await maestro.init();
  await maestro.add("Fix the cart", "--hold", "--priority", "2");
  await maestro.add("Drop the cart", "--hold");
  await maestro.run("cancel", "2");
  await maestro.settle(await maestro.add("Fix the receipt"));
  await open(page, maestro);
  const titles = page.locator(".card .title").filter({ visible: true });

  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Plan the shop");
  await page.getByRole("dialog").getByLabel("Complexity").selectOption("hard");
  await page.getByRole("dialog").getByLabel("Priority").selectOption("0");
  await page.getByLabel("After").fill("#3");
  await page.getByLabel("Scope").fill("src/**\ndocs/**");
  await page.getByLabel("Hold it").check();
  await confirm(page, "Add task");
  await expect(titles).toHaveText(["Plan the shop", "Fix the cart", "Fix the receipt"]);
  expect(await maestro.show(4)).toMatchObject({ priority: 0, deps: [3], scope: ["src/**", "docs/**"] });
  await expect(page).toHaveTitle("(1) storefront · Maestro");
  await expect(region(page, "Needs you").locator("time")).toHaveText(/^\d+[sm]$/);

  await page.getByLabel("Search tasks").fill("CART the");
  await expect(titles).toHaveText(["Fix the cart", "Drop the cart"]);
  await page.getByLabel("Priority").selectOption("2");
  await page.reload();
  await expect(titles).toHaveText(["Fix the cart"]);
  await button(page, "Clear").click();
  await page.getByLabel("Complexity").selectOption("hard");
  await expect(titles).toHaveText(["Plan the shop"]);
  await page.getByLabel("Status").selectOption("exec_review");
  await expect(page.getByText("No task matches")).toBeVisible();
  await button(page, "Clear").click();
  await expect(titles).toHaveCount(3);

  await press(page, "ArrowDown", "ArrowLeft", "ArrowDown", "Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Fix the cart #1");
  await press(page, "4");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Stats");
  await press(page, "1", "n");
  await expect(page.getByLabel("Title")).toBeFocused();
  await press(page, "Escape");

  await button(page, "Theme: as the system").click();
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(titles).toHaveText(["Fix the receipt"]);
  await page.getByRole("group", { name: "Lane" }).getByRole("button", { name: "Done" }).click();
  await expect(titles).toHaveText(["Drop the cart"]);

  // Cards keep clear of each other when their lane comes back, and when a taller one changes places.
  await page.setViewportSize({ width: 1360, height: 850 });
  await maestro.run("edit", "1", "--title", "Fix the cart. ".repeat(8));
  await expect(titles.nth(1)).toContainText("cart. Fix");
  await maestro.run("edit", "1", "--priority", "0");
  await expect(titles.first()).toContainText("cart. Fix");
  await expect.poll(() => gaps(page)).toEqual([8]);
});

test("each project has its own board, and a link to a task finds the task's", async ({ page, maestro }) => {
  await maestro.init();
  await maestro.add("Sell things", "--hold");
  const other = join(maestro.folder, "warehouse");
  maestro.git("clone", "--quiet", ".", other);
  await maestro.run("-C", other, "init", "--config", join(maestro.folder, "settings.toml"));
  await maestro.add("-C", other, "Store things", "--hold");
  await open(page, maestro);
  const titles = page.locator(".card .title");
  const project = page.getByLabel("Project", { exact: true });

  await expect(titles).toHaveText(["Sell things"]);
  await project.selectOption({ label: "warehouse" });
  await expect(titles).toHaveText(["Store things"]);

  await open(page, maestro, "/tasks/2/transcript");
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
  await expect(project).toHaveValue("2");
});
