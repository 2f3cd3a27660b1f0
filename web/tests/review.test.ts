import { answers, writes } from "./rig/installation";
import { button, expect, link, open, press, region, test } from "./rig/test";

test("a task is added, watched, commented on, sent back, approved and landed", async ({ page, maestro }) => {
  const first =
    writes("greet.py", 'def greet(name):\n    return "Helo, " + name') + writes("notes.txt", "notes");
  maestro.script(
    "execute",
    `if [ -e greet.py ]; then
      case $prompt in *"greet.py:2"*"Spell it Hello"*) sed 's/Helo/Hello/' greet.py >new && mv new greet.py ;; esac
    else
      printf '▸ Read README.md\\n  │ Storefront\\n'; hold_until watched\n${first}fi`,
  );
  const findings = [{ severity: "suggestion", file: "greet.py", line: 1, problem: "Add a docstring" }];
  maestro.script("code-review", answers({ verdict: "approve", summary: "Fine.", findings }));
  await maestro.init();
  await open(page, maestro);

  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Greet people");
  await page.keyboard.press("Enter");
  const card = region(page, "Working").getByRole("link");
  await expect(card).toContainText("Read README.md");
  await card.click();
  await link(page, "Transcript").click();
  const call = region(page, "Transcript")
    .getByRole("listitem")
    .filter({ has: page.getByLabel("Tool call") });
  await expect(call).toHaveText("Read README.md");
  maestro.release("watched");

  await page.keyboard.press("Escape");
  await region(page, "Needs you").getByRole("link").click();
  const file = region(page, "greet.py");
  await expect(file.locator("tr:has([data-line='1']) + tr")).toContainText("Add a docstring");
  await expect(file.locator(".token.keyword").first()).toHaveText("def");
  await file.getByRole("button", { name: "Comment on line 2" }).click();
  await page.keyboard.type("Spell it Hello");
  await button(page, "Add comment").click();
  await page.reload();
  await expect(file).toContainText("Spell it Hello");
  maestro.write("storefront/meanwhile.txt", "The target moves on.");
  maestro.git("add", ".");
  maestro.git("commit", "--message=Meanwhile");
  await button(page, "Request changes").click();
  await button(page, "Send back").click();
  await expect(page.getByRole("status")).toHaveText("Sent #1 back");

  await maestro.settle(1);
  await region(page, "Needs you").getByRole("link").click();
  await expect(file).toContainText("Hello, ");
  await expect(region(page, "notes.txt")).toBeVisible();
  const [before, after] = (await maestro.show(1)).attempts.map(({ commit }) => commit);
  await page.getByLabel("Compare").selectOption({ label: `Since I last looked (${before!.slice(0, 7)})` });
  await expect(file.locator(".diff-code-delete")).toContainText("Helo, ");
  expect(maestro.git("diff", "--name-only", before!, after!)).toContain("meanwhile.txt");
  await expect(page.locator(".file")).toHaveCount(1);

  let approval: unknown;
  await page.route("**/api/approvals", (route) => {
    approval = route.request().postDataJSON();
    return route.continue();
  });
  await button(page, `Approve ${after!.slice(0, 7)}`).click();
  await button(page, "Done 1").click();
  await region(page, "Done").getByRole("link").click();
  await expect(region(page, "Timeline")).toContainText("Landed on main");
  expect(approval).toEqual({ ids: [1], commit: after });
  expect(maestro.git("show", "main:greet.py")).toContain("Hello, ");
});

test("a page that shows an older commit cannot approve the newer one", async ({ page, maestro }) => {
  await maestro.init();
  await maestro.settle(await maestro.add("Count"));
  await open(page, maestro);
  await region(page, "Needs you").getByRole("link").click();
  await expect(region(page, "task-1.txt").locator(".diff-code-insert")).toHaveCount(1);

  await maestro.run("reject", "1", "--reason", "Once more");
  await maestro.settle(1);
  await expect(page.getByText("has a newer commit")).toBeVisible();
  await expect(button(page, /^Approve/)).toHaveCount(0);
  await expect(region(page, "task-1.txt").locator(".diff-code-insert")).toHaveCount(1);
  await button(page, "Show the newest").click();
  await expect(region(page, "task-1.txt").locator(".diff-code-insert")).toHaveCount(2);

  const { branch, head } = await maestro.show(1);
  maestro.git(
    "update-ref",
    `refs/heads/${branch}`,
    maestro.git("commit-tree", "-p", head!, "-m", "Unseen", `${head}^{tree}`),
  );
  await button(page, /^Approve/).click();
  await expect(page.getByRole("alert")).toContainText("Stale");
  expect(maestro.git("rev-list", "--count", "main")).toBe("1");
});

test("a change is found, commented on and approved with the keyboard alone", async ({ page, maestro }) => {
  maestro.script("execute", "seq 3 >numbers.txt");
  await maestro.init();
  await maestro.add("Something else", "--hold");
  await maestro.settle(await maestro.add("List numbers"));
  await open(page, maestro);
  await expect(region(page, "Up next")).toContainText("Something else");

  await press(page, "/", "n", "u", "m");
  await expect(region(page, "Up next").getByRole("link")).toHaveCount(0);
  await press(page, "Enter", "Enter");
  await expect(button(page, "Comment on line 3")).toBeVisible();
  await press(page, "j", "Tab", "ArrowDown", "Enter", "n", "o", "Escape");
  await expect(page.locator(".thread")).toHaveCount(0);
  await press(page, "Enter", "o", "k", "Control+Enter");
  await expect(page.locator("tr:has([data-line='2']) + tr")).toContainText("ok");
  await press(page, "a", "Enter");
  await expect(page.getByRole("status")).toHaveText("Approved #2");
});

test("a flag is at its line, a diff is split, and a large change is read a page at a time", async ({
  page,
  maestro,
}) => {
  maestro.write("storefront/tests/cart.test.ts", 'import "./cart";\ntest("adds", () => {});\n');
  maestro.script(
    "execute",
    `${writes("tests/cart.test.ts", 'import "./cart";\ntest.skip("adds", () => {});')}
    mkdir src; for n in $(seq 10 39); do echo "part $n" >src/$n.txt; done; echo '{}' >package-lock.json`,
  );
  await maestro.init();
  await maestro.settle(await maestro.add("Skip a test"));
  await open(page, maestro, "/tasks/1/changes");
  const file = region(page, "tests/cart.test.ts");

  await expect(page.getByText("Files 1 to 25 of 32")).toBeVisible();
  await expect(region(page, "package-lock.json").getByRole("button", { expanded: false })).toContainText(
    "Generated",
  );
  await button(page, "tests/cart.test.ts:2").click();
  await expect(file.getByLabel("Comment on line 2")).toBeFocused();
  await expect(file.locator("tr:has([data-line='2']) + tr")).toContainText("Test skipped");

  const bothSides = file.locator("tr:has(.diff-code-delete):has(.diff-code-insert)");
  await expect(bothSides).toHaveCount(0);
  await button(page, "Split").click();
  await expect(bothSides).toContainText(/test\("adds".*test\.skip\("adds"/);
  await expect(file.locator("tr:has([data-line='2']) + tr")).toContainText("Test skipped");

  await page.setViewportSize({ width: 390, height: 850 });
  await expect(bothSides).toHaveCount(0);
  await page.setViewportSize({ width: 1360, height: 850 });

  for (const [line, text] of [
    ["removed line 2", "Keep this"],
    ["line 2", "Not this"],
  ] as const) {
    await file.getByRole("button", { name: `Comment on ${line}` }).click();
    await page.keyboard.type(text);
    await button(page, "Add comment").click();
  }
  await button(page, "Delete the comment").last().click();
  await button(page, "Edit the comment").click();
  // It is left open, and is kept all the same.
  await file.getByRole("textbox").fill("Keep this test");

  await page.getByLabel("Filter files").fill("12");
  await page.getByTitle("src/12.txt").click();
  await expect(region(page, "src/12.txt")).toBeInViewport();
  await press(page, "r");
  await expect(page.getByRole("dialog").locator("pre")).toHaveText(
    'tests/cart.test.ts:2 (a removed line) > test("adds", () => {}); Keep this test',
  );
});
