import { type Canvas, expect, test } from "./canvas";

const step = `output = "doubled"
nodes.given.type = "trigger"
nodes.doubled = { type = "formula", from = "given", formula = 'setProp("n", n * 2)' }`;

const close = `nodes.rows = { type = "static-data", rows = [{ n = 21 }] }
nodes.twice = { type = "workflow", from = "rows", file = "../lib/double.toml" }`;

const files = { "finance/close.toml": close, "hr/pay.toml": close, "lib/double.toml": step };

async function signInAs(canvas: Canvas, name: string, ...roles: string[]) {
  const token = canvas.daemon.weft("tokens", "add", name, ...roles.flatMap((role) => ["--role", role]));
  await canvas.button("Sign out").click();
  await canvas.page.getByLabel(/token/).fill(token.trim());
  await canvas.button("Sign in").click();
  await expect(canvas.page.getByRole("banner")).toContainText(name);
}

test("a step is listed as one, and opens from its caller", async ({ canvas, page }) => {
  await canvas.home(files);
  await expect(canvas.row("lib/double")).toContainText("Step");
  await expect(canvas.row("lib/double").getByRole("button", { name: "Run now" })).toBeHidden();
  await canvas.picture("steps");
  await canvas.enter("finance/close");
  await canvas.node("twice").click();
  await expect(canvas.cells(1).last()).toHaveText("42");
  await canvas.picture("call");
  await page.getByRole("link", { name: "Open lib/double" }).click();
  await expect(canvas.node("doubled")).toBeVisible();
});

test("each role is offered only what it may do, and the activity names who did it", async ({ canvas, page }) => {
  const refused: string[] = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));
  await canvas.home(files);
  await signInAs(canvas, "olga", "viewer", "operator:finance");
  await expect(canvas.row("hr/pay")).toBeVisible();
  await expect(canvas.button("New workflow")).toBeHidden();
  await expect(canvas.button("Run now")).toHaveCount(1);

  await canvas.enter("finance/close");
  await expect(canvas.fileStatus()).toHaveText("Read-only");
  await canvas.node("twice").click();
  await expect(canvas.cells(1).last()).toHaveText("42");
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");

  canvas.daemon.weft("trigger", "hr/pay", "--wait");
  await page.getByRole("link", { name: "Workflows" }).click();
  await canvas.enter("hr/pay");
  await canvas.node("twice").click();
  await expect(page.getByText("Rows are shown only to")).toBeVisible();
  await canvas.configure("rows");
  await canvas.button("Close").last().click();
  await canvas.choose("Runs");
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await expect(canvas.button(/^(Run|Retry|Cancel run|Save)$/)).toHaveCount(0);
  await canvas.picture("viewer");

  await page.getByRole("link", { name: "Workflows" }).click();
  await page.getByRole("banner").getByRole("link", { name: "Activity" }).click();
  const entries = page.getByRole("list", { name: "Activity" }).getByRole("listitem");
  await expect(entries.filter({ hasText: "finance/close" })).toContainText(/run.*olga/);
  await canvas.picture("activity");
  expect(refused).toEqual([]);
});

test("no script sees the session, a link works once, and revoking signs out", async ({ canvas, page }) => {
  await canvas.home(files);
  await signInAs(canvas, "ed", "editor:hr");
  await expect(canvas.row("hr/pay")).toBeVisible();
  await expect(canvas.row("finance/close")).toBeHidden();
  expect(await page.evaluate(() => document.cookie + Object.keys(localStorage).join())).toBe("");
  canvas.daemon.weft("tokens", "revoke", "ed");
  await expect(page.getByRole("heading", { name: "Sign in to weft" })).toBeVisible();
  await page.evaluate((link) => location.assign(link), canvas.daemon.link);
  await expect(page.getByRole("alert")).toContainText("This link has been used");
});
