import { defineConfig } from "@playwright/test";

import { launchOptions } from "./tests/rig/chromium";

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions, viewport: { width: 1360, height: 850 }, locale: "en-US" },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "measure", testMatch: "measure.ts", timeout: 600_000 },
    { name: "screenshots", testMatch: "screenshots.ts", timeout: 600_000 },
  ],
});
