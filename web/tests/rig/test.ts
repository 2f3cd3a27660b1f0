import { test as base, expect, type Page } from "@playwright/test";

import { Installation } from "./installation";

export { expect };

/** Every test also fails on a script error, a breach of the page's policy, or a request to another host. */
export const test = base.extend<{ maestro: Installation }>({
  maestro: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      "request",
      (request) => /^http:\/\/127\.0\.0\.1:|^file:/.test(request.url()) || faults.push(request.url()),
    );
    const maestro = new Installation();
    await use(maestro);
    await maestro.remove();
    expect(faults).toEqual([]);
  },
});

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

export const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true });

/** Moves within the page, as a link does. */
export const visit = (page: Page, path: string) =>
  page.evaluate((path) => history.pushState(null, "", `/projects/1${path}`), path);

/** Opens the board, signed in, at a path of the first project. */
export const open = async (page: Page, maestro: Installation, path = "") =>
  page.goto((await maestro.address()).replace("#", `${path}#`));

/** Sends the dialog that is open. */
export const confirm = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}
