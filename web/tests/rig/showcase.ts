// A project with a task in every state. Its agent and reviews are scripted.

import { answers, writes, type Installation } from "./installation";

const CART = `import { round } from "./money";

export interface Line {
  sku: string;
  price: number;
  quantity: number;
}

export function total(lines: Line[]): number {
  const sum = lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
  return round(sum);
}
`;

const DISCOUNTED_CART = CART.replace('money";', 'money";\nimport { discount, type Coupon } from "./coupons";')
  .replace("lines: Line[]", "lines: Line[], coupon?: Coupon")
  .replace(
    "  return round(sum);",
    "  // A coupon never makes an order cost less than nothing.\n  return round(Math.max(0, sum - discount(sum, coupon)));",
  );

const COUPONS = `export type Coupon = { code: string; expires: Date } & ({ percent: number } | { amount: number });

export function discount(sum: number, coupon?: Coupon): number {
  if (!coupon || coupon.expires < new Date()) return 0;
  return "percent" in coupon ? (sum * coupon.percent) / 100 : coupon.amount;
}
`;

const TEST = `test("rounds to cents", () => {
  expect(total([{ sku: "a", price: 0.1, quantity: 3 }])).toBe(0.3);
});
`;

const TRANSCRIPT = `cat <<'END'
I'll start with how a total is worked out today.
▸ Read src/cart.ts
  │ export function total(lines: Line[]): number {
  │   return round(sum);
▸ Bash npm test -- cart
  ✗ FAIL tests/cart.test.ts: expected 0.3, got 0.30000000000000004
The discount has to be taken off **before** rounding. I'll move it inside \`round\`.
END
echo '▸ Edit src/cart.ts'
`;

const PLAN = {
  plan: "Store the list first. The API and the page can then be built side by side, and sharing needs both.",
  subtasks: [
    {
      title: "Store wish lists",
      complexity: "easy",
      body: "One table, keyed by customer.",
      files: ["src/db/**"],
    },
    { title: "Add the wish list API", complexity: "easy", deps: [1], files: ["src/api/**"] },
    { title: "Build the wish list page", complexity: "medium", deps: [1], files: ["src/pages/**"] },
    { title: "Share a list by link", complexity: "easy", deps: [1, 2, 3], priority: 2 },
  ],
};

const SPEC = {
  spec: "Keep a token bucket for each customer in `src/limits.ts`.\n\n- A refused request gets **429** and `Retry-After`.\n- Health checks are never limited.",
  acceptance: ["The 61st request in a minute gets 429", "Another customer is not affected"],
  files: ["src/limits.ts", "tests/**"],
};

export async function showcase(maestro: Installation) {
  maestro.write("storefront/src/cart.ts", CART);
  maestro.write("storefront/tests/cart.test.ts", TEST);
  // Task 8 stays in the landing queue, as the test of its merge never ends.
  const verify = `echo 'Ran 42 tests'; test ! -e task-8.txt || ! git rev-parse -q --verify HEAD^2 >/dev/null || until test -e ${maestro.folder}/never; do sleep 0.2; done`;
  await maestro.init(`verify = """${verify}"""\nconcurrency = 6\nmax_retries = 0\n[checks]\nlint = "true"`);
  const change = writes("src/cart.ts", DISCOUNTED_CART) + writes("src/coupons.ts", COUPONS);
  maestro.script(
    "execute.2",
    TRANSCRIPT + change + writes("tests/cart.test.ts", TEST.replace("test(", "test.skip(")),
  );
  const problem = "`discount` reads the clock itself, so expiry cannot be tested. Pass the time in.";
  const findings = [{ severity: "suggestion", file: "src/cart.ts", line: 13, problem }];
  maestro.script(
    "code-review.2",
    answers({
      verdict: "approve",
      summary: "Both kinds of coupon are handled, and a total cannot go below zero.",
      findings,
    }),
  );
  maestro.script(
    "security-review",
    answers({ verdict: "approve", summary: "No input reaches a query or a shell.", findings: [] }),
  );
  maestro.script("spec", answers(SPEC));
  maestro.script("decompose", answers(PLAN));
  maestro.script(
    "decompose.6",
    answers({
      ...PLAN,
      subtasks: PLAN.subtasks.map((subtask) => ({
        ...subtask,
        title: subtask.title.replace(/wish list|list/, "gift card"),
      })),
    }),
  );
  maestro.script(
    "execute.5",
    answers({ blocked: "Should prices in past orders be converted too, or only new ones?" }),
  );
  maestro.script(
    "execute.7",
    `${TRANSCRIPT}hold_until planned; echo 'Running the tests again.'; hold_until never`,
  );
  maestro.script("execute.13", 'echo "Bash npm run migrate"; hold_until never');

  await maestro.add("Round totals to whole cents");
  await maestro.settle(1);
  await maestro.run("approve", "1");
  await maestro.settle(1);
  await maestro.add(
    "Apply coupons to the cart's total",
    "--priority",
    "0",
    "--body",
    "A coupon takes off a percentage or a fixed amount, until it expires.",
  );
  await maestro.add("Rate-limit the checkout API", "--complexity", "medium");
  await maestro.add("Let customers keep a wish list", "--complexity", "hard");
  await maestro.add("Show prices in the customer's currency");
  await maestro.add("Sell gift cards", "--complexity", "hard");
  await maestro.add("Fix the rounding of discounts");
  await maestro.add("Send a receipt by email");
  await maestro.add("Upgrade the payment library", "--hold", "--priority", "2");
  await maestro.add("Show the discount on the receipt", "--after", "2");
  await maestro.add("Translate the checkout into German", "--after", "5");
  await maestro.add("Document the returns policy", "--scope", "docs/**");
  await maestro.settle(1, 2, 3, 4, 5, 6, 8, 12);
  maestro.release("planned");
  await maestro.run("approve", "6", "8");
}
