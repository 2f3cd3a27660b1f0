import { expectUsable } from "./rig/axe";
import { showcase, VIEWS } from "./rig/showcase";
import { test } from "./rig/test";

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
    await page.goto(await maestro.address());
    for (const [view, open] of VIEWS) {
      await open(page);
      await expectUsable(page, view);
    }
  });
}
