import { answers, writes } from "./rig/installation";
import { expect, open, test, visit } from "./rig/test";

const MARKUP = `<img src=x onerror="alert(1)"><script>alert(2)</script>`;
const TEXT = `${MARKUP} \x1b[2J \u202egnp.exe &copy; %{id} $&`;
const MARKDOWN = `${TEXT}\n\n[run](javascript:alert(3)) [api](/api/tasks) ![pixel](http://127.0.0.1:1/pixel.png) &copy;\n\n<iframe src="/"></iframe>`;
const FILE = `<img src=x onerror="alert(4)"> #?&.html`;

test("markup and control characters stay text in every view", async ({ page, maestro }) => {
  page.on("dialog", (dialog) => {
    throw new Error(`a script ran: ${dialog.message()}`);
  });
  maestro.script("execute", `${writes(FILE, TEXT)}cat <<'END'\n${MARKDOWN}\nEND\n`);
  maestro.script("execute.2", answers({ blocked: TEXT }));
  const findings = [{ severity: "suggestion", file: FILE, line: 1, problem: TEXT }];
  maestro.script("code-review", answers({ verdict: "approve", summary: TEXT, findings }));
  await maestro.init();
  await maestro.add(TEXT, "--body", MARKDOWN);
  await maestro.add("Ask");
  await maestro.settle();
  const { logs } = await maestro.show(1);
  await open(page, maestro);

  // With how often the markup is on each: title, description, question, summary, finding, code or transcript.
  const views = {
    "/": 2,
    "/tasks/1": 5,
    "/tasks/1/changes": 7,
    [`/tasks/1/transcript?log=${logs[0]!.id}`]: 2,
    "/stats": 1,
  };
  const main = page.getByRole("main");
  const countMarkup = async () => {
    await main
      .locator("details")
      .evaluateAll((folds) => folds.forEach((fold) => fold.setAttribute("open", "")));
    return (await main.textContent())!.split(MARKUP).length - 1;
  };
  for (const [path, times] of Object.entries(views)) {
    await expect(main).toBeVisible();
    await visit(page, path);
    await expect.poll(countMarkup, path).toBe(times);
    await expect(main.locator("img, script, iframe, a[href^='javascript'], a[href*='/api']")).toHaveCount(0);
    const text = await main.textContent();
    expect(text).toContain("␛[2J \ufffdgnp.exe");
    expect(text).not.toContain("\u202e");
  }
});
