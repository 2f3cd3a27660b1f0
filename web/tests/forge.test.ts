import { expectUsable } from "./rig/axe";
import { walkThroughForge } from "./rig/forge";
import { expect, test } from "./rig/test";

test("a forge is started, answered, edited and confirmed on the board, and builds what was confirmed", async ({
  page,
  maestro,
}) => {
  test.slow();
  await walkThroughForge(page, maestro, (view) => expectUsable(page, view));
  const features = maestro.git("show", "main:docs/features.md");
  expect(features).toContain("Split a bill evenly");
  expect(features).toContain("Show the shares in euros");
});
