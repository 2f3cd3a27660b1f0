import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect, open, region, test } from "./rig/test";

test("an address signs one browser in, and leaves no credential behind", async ({
  page,
  browser,
  context,
  maestro,
}) => {
  await maestro.init();
  const address = await maestro.address();
  const sent: string[] = [];
  page.on("request", (request) => sent.push(JSON.stringify([request.url(), request.headers()])));
  const response = await page.goto(address);
  await expect(page.getByText("No tasks yet")).toBeVisible();

  expect(response!.headers()["content-security-policy"]).toContain("default-src 'none'");
  expect(page.url()).toMatch(/\/projects\/1$/);
  expect(await page.evaluate("navigation.entries().map((entry) => entry.url).join()")).not.toContain("code=");
  expect(await context.cookies()).toEqual([]);
  expect(JSON.stringify([address, sent, await context.storageState()])).not.toContain(maestro.token());
  for (const path of ["tasks", "board/catalogue", "projects/1/watch"]) {
    expect(await page.evaluate(async (path) => (await fetch(`/api/${path}`)).status, path)).toBe(401);
  }

  const stranger = await browser.newPage();
  await stranger.goto(address);
  await expect(stranger.getByText("Sign in from your terminal")).toBeVisible();
  await stranger.close();
});

test("the browser is started with no code in its command line", async ({ page, maestro }) => {
  const record = join(maestro.folder, "opened");
  maestro.write(
    "bin/xdg-open",
    `#!/bin/sh\nprintf %s "$*" >${record}.new && mv ${record}.new ${record}\n`,
    0o755,
  );
  await maestro.init();
  await maestro.run("board");
  await expect.poll(() => existsSync(record)).toBe(true);

  const launcher = readFileSync(record, "utf8");
  expect(launcher).toBe(join(maestro.env.MAESTRO_HOME, "state/board.html"));
  expect(statSync(launcher).mode & 0o077).toBe(0);
  await page.goto(pathToFileURL(launcher).href, { waitUntil: "commit" });
  await expect(page.getByText("No tasks yet")).toBeVisible();
});

test("the board catches up after the daemon is killed and started again", async ({ page, maestro }) => {
  maestro.script("execute", "echo Before; hold_until killed; echo After; echo done >done.txt");
  await maestro.init();
  await maestro.add("Outlive the daemon");
  await open(page, maestro);
  await expect(region(page, "Working")).toContainText("Before");

  process.kill((await maestro.json<{ pid: number }>("daemon", "status")).pid, "SIGKILL");
  await expect(page.getByText("The daemon is not answering")).toBeVisible();
  // It stays cut off until there is something to catch up on.
  await page.route("**/*", (route) => route.abort());
  maestro.release("killed");
  await maestro.add("Added unseen", "--hold");
  await maestro.settle(1);
  await page.unrouteAll();

  await expect(region(page, "Needs you")).toContainText("Outlive the daemon");
  await expect(region(page, "Up next")).toContainText("Added unseen");
  await expect(page.getByText("The daemon is not answering")).toHaveCount(0);
});
