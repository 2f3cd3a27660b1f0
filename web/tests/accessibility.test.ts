import { expectUsable } from "./rig/axe";
import { showcase } from "./rig/showcase";
import { open, test } from "./rig/test";
import { walkThroughViews } from "./rig/views";

const LOOKS = [
  ["in the light", "light", 1360],
  ["in the dark, at phone width", "dark", 390],
] as const;

for (const [name, colorScheme, width] of LOOKS) {
  test(`each view fits and has no serious axe finding ${name}`, async ({ page, maestro }) => {
    test.slow();
    await showcase(maestro);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 850 });
    await open(page, maestro);
    await walkThroughViews(page, (view) => expectUsable(page, view));
  });
}
