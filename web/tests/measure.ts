// Times every view as a project grows, and prints a Markdown table of the medians.

import type { Browser, Page } from "@playwright/test";
import { join } from "node:path";

import { scriptForge } from "./rig/forge";
import { answers, type Installation } from "./rig/installation";
import { expect, open, test } from "./rig/test";

const SIZES = [10, 1000, 10_000];
const ROUNDS = 5;

/** The tasks that `furnish` adds, after forge's two. */
const [SMALL, LARGE, PARENT] = [3, 4, 5];

/** What is on the page once a view has its content. */
interface Goal {
  selector: string;
  text: string;
}

type Act = { visit: string } | { click: string } | { type: string; into: string };

const LANES = { selector: ".card", text: "Generate the modules" };
const SUMMARY = { selector: ".tree li", text: "package-lock.json" };

/** One after another, in a page that has just loaded the lanes. */
const STEPS: [name: string, Act, Goal][] = [
  ["Search", { type: "generate", into: ".search input" }, { selector: ".upNext .vacant", text: "" }],
  ["Task page", { visit: `/tasks/${SMALL}` }, { selector: ".timeline", text: "Landed on" }],
  [
    "Transcript of 10,000 lines",
    { visit: `/tasks/${SMALL}/transcript?log=LOG` },
    { selector: ".log", text: "result 5000" },
  ],
  [
    "Review of one file, with its lines",
    { visit: `/tasks/${SMALL}/changes` },
    { selector: ".diff", text: "= 200;" },
  ],
  ["Graph of subtasks", { visit: `/tasks/${PARENT}` }, { selector: ".graph", text: "Part 4" }],
  ["Landing queue", { visit: "/queue" }, { selector: ".page", text: "Ran the tests" }],
  ["Stats", { visit: "/stats" }, { selector: ".bars", text: "Generate the modules" }],
  ["Settings", { visit: "/settings" }, { selector: ".setting", text: "Test command" }],
  ["Forge", { visit: "/forge" }, { selector: ".prose", text: "Two modules" }],
  ["Back to the lanes", { visit: "" }, LANES],
  ["Review of 5,000 files: summary and tree", { visit: `/tasks/${LARGE}/changes` }, SUMMARY],
  [
    "Opening a file on its next page",
    { click: ".change > .row:last-child > button:last-child" },
    { selector: ".diff", text: "1 * 3;" },
  ],
];

/** Ten tasks: forge's at a pause, one landed, one to review, one with four subtasks, and one in the queue. */
async function furnish(maestro: Installation) {
  scriptForge(maestro);
  maestro.script(
    `execute.${SMALL}`,
    `seq 5000 | sed 's/.*/▸ Read file &\\n  │ result &/'; seq 200 | sed 's/.*/export const n& = &;/' >numbers.ts`,
  );
  maestro.script(
    `execute.${LARGE}`,
    `for folder in $(seq 50); do
      mkdir -p src/$folder
      for file in $(seq 100); do echo "export const n = $folder * $file;" >src/$folder/$file.ts; done
    done
    rm src/9/1.ts src/9/2.ts; seq 200000 >package-lock.json; printf '\\0\\1' >logo.png`,
  );
  const subtasks = [[], [1], [1], [2, 3]].map((deps, index) => ({
    title: `Part ${index + 1}`,
    complexity: "easy",
    deps,
  }));
  maestro.script("decompose", answers({ plan: "In four parts.", subtasks }));
  // The last task stays in the queue, as the test of its merge outlasts the benchmark.
  const verify = "echo Ran the tests; test ! -e task-6.txt || test ! -e numbers.ts || sleep 600";
  await maestro.init(`verify = "${verify}"\nmax_diff_lines = 100000`);
  await maestro.runToRest("forge", "A CLI that splits bills", "--no-research");
  await maestro.runToRest("forge", "continue");
  await maestro.add("List the numbers");
  await maestro.add("Generate the modules");
  await maestro.add("Keep a wish list", "--complexity", "hard");
  await maestro.add("Send a receipt");
  await maestro.settle();
  await maestro.run("approve", String(SMALL), String(PARENT));
  await maestro.settle();
  await maestro.run("approve", "6");
}

/** Adds tasks on hold, which cost more than finished ones. */
async function grow(maestro: Installation, size: number) {
  const present = (await maestro.json<unknown[]>("list")).length;
  if (present === size) return;
  const title = (_: unknown, index: number) =>
    `- [ ] Move page ${present + index} of the catalogue to the new layout\n`;
  maestro.write("backlog.md", Array.from({ length: size - present }, title).join(""));
  await maestro.run("import", "--hold", join(maestro.folder, "backlog.md"));
}

/** Runs in the page, and by its clock: from the act, or else from the start of navigation, to the first frame with the goal. */
function time({ selector, text, act }: Goal & { act?: Act }) {
  const began = act ? performance.now() : 0;
  const taken = new Promise<number>((resolve) => {
    const observer = new MutationObserver(() => {
      if (![...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text))) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    observer.observe(document, { childList: true, subtree: true, characterData: true });
  });
  if (!act) Object.assign(window, { taken });
  else if ("visit" in act) history.pushState(null, "", `/projects/1${act.visit}`);
  else if ("click" in act) document.querySelector<HTMLElement>(act.click)!.click();
  else {
    document.querySelector<HTMLElement>(act.into)!.focus();
    document.execCommand("insertText", false, act.type);
  }
  return taken;
}

/** In a new profile, with nothing cached. */
async function load(
  browser: Browser,
  maestro: Installation,
  path: string,
  goal: Goal,
): Promise<[Page, number]> {
  const page = await browser.newPage();
  await page.addInitScript(time, goal);
  await open(page, maestro, path);
  return [page, await page.evaluate<number>("window.taken")];
}

test("every view", async ({ browser, maestro }) => {
  await furnish(maestro);
  const log = String((await maestro.show(SMALL)).runs[0]!.id);
  const times: Record<string, number[][]> = {};

  for (const [column, size] of SIZES.entries()) {
    const record = (name: string, taken: number) => ((times[name] ??= [])[column] ??= []).push(taken);
    await grow(maestro, size);
    for (let round = 0; round < ROUNDS; round++) {
      const [review, untilSummary] = await load(browser, maestro, `/tasks/${LARGE}/changes`, SUMMARY);
      await expect(review.getByRole("heading", { name: "5,000 files" })).toBeVisible();
      await review.close();
      const [page, untilLanes] = await load(browser, maestro, "", LANES);
      record("First load: the lanes", untilLanes);
      record("First load: review of 5,000 files", untilSummary);
      const counts = await page.locator(".lane h2 .muted").allTextContents();
      expect(counts.reduce((sum, count) => sum + Number(count.replace(",", "")), 0)).toBe(size);
      for (const [name, step, goal] of STEPS) {
        const act = "visit" in step ? { visit: step.visit.replace("LOG", log) } : step;
        if ("click" in act) await page.locator(act.click).waitFor();
        record(name, await test.step(name, () => page.evaluate(time, { ...goal, act }), { timeout: 20_000 }));
      }
      await page.close();
    }
  }

  const median = (all: number[]) => `${Math.round(all.toSorted((a, b) => a - b)[ROUNDS >> 1]!)} ms`;
  const rows = [
    ["View", ...SIZES.map((size) => `${size.toLocaleString("en")} tasks`)],
    ["---", ...SIZES.map(() => "---")],
    ...Object.entries(times).map(([name, columns]) => [name, ...columns.map(median)]),
  ];
  console.log(rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
});
