// What an operator sees is true, and a click does no more than it says.
import { readFileSync } from "node:fs";
import { expect, test } from "./canvas";

const oneRow = 'nodes.rows = { type = "static-data", rows = [{ n = 1 }] }\n';
const hung = `${oneRow}nodes.wait = { type = "script", from = "rows", code = "function run(ctx) { ctx.rows.length; for (;;); }" }
nodes.out = { type = "write-file", from = "wait", path = "hung.csv" }`;
const failing = (day: string) => `params.day = "${day}"
nodes.rows = { type = "load-file", path = "\${params.day}.csv" }
nodes.out = { type = "write-file", from = "rows", path = "out.csv" }
`;

test("a double click makes one run, and one on Cancel retries nothing", async ({ canvas, page }) => {
  await canvas.open("hung", { "hung.toml": hung });
  await canvas.button("Run").dblclick({ delay: 80 });
  await expect(canvas.node("wait").locator(".result")).toHaveText("running · 1 row in");
  const cancel = await canvas.button("Cancel run").boundingBox();
  await canvas.button("Cancel run").click();
  await expect(canvas.runStatus()).toHaveText("cancelled");
  await page.mouse.click(cancel.x + cancel.width - 8, cancel.y + 8);
  await expect(page.locator(".node-card .result")).toHaveText(["1 row", "cancelled", "cancelled"]);
  await canvas.picture("cancelled");
  expect(canvas.daemon.runs()).toHaveLength(1);
});

test("the second click of a double one does not land on what the first has moved there", async ({ canvas, page }) => {
  test.skip(canvas.browserName === "firefox", "over BiDi, two clicks never count as a double one");
  await canvas.home({ "hung.toml": hung });
  for (let i = 0; i < 3; i++) canvas.daemon.weft("trigger", "hung");
  await page.getByRole("link", { name: "History" }).click();
  await canvas.select("Filter by status", "queued");
  await expect(canvas.button("Cancel run")).toHaveCount(2);
  await canvas.button("Cancel run").first().click();
  await expect(canvas.button("Cancel run")).toHaveCount(1);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(canvas.button("Cancel run")).toBeEnabled();
  expect(canvas.daemon.runs().map(({ status }) => status)).toEqual(["cancelled", "queued", "running"]);
});

test("a retry has its run's parameters, and asks about a fix that is not saved", async ({ canvas, page }) => {
  await canvas.home({ "daily.toml": failing("monday"), "tuesday.csv": "n\n2\n" });
  canvas.daemon.weft("trigger", "daily");
  await expect(canvas.row("daily").getByRole("link", { name: /^failed .*monday/ })).toBeVisible();
  canvas.daemon.write({ "daily.toml": failing("tuesday"), "monday.csv": `n\n${"1\n".repeat(20_000)}` });
  await canvas
    .row("daily")
    .getByRole("link", { name: /^failed .*monday/ })
    .click();
  await canvas.configure("out");
  await canvas.input("Path").fill("fixed.csv");
  await canvas.done();
  await canvas.choose("Runs");
  await canvas.button("Retry").click();
  await canvas.picture("retry");
  await page.getByRole("dialog").getByRole("button", { name: "Retry" }).click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText("day = monday");
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText(/out.*20,000 rows in/);
  expect(canvas.daemon.read("fixed.csv")).toMatch(/^n\n1\n/);
});

test("home opens on what needs a person, and the history reaches a run that hangs", async ({ canvas, page }) => {
  await canvas.home({
    "calm.toml": `schedule.cron = "@every 10m"\n${oneRow}`,
    "hung.toml": `schedule.cron = "@daily"\n${hung}`,
    "wrong.toml": failing("never"),
    "broken.toml": `${oneRow}\n\ntimeuot = 1`,
  });
  for (const name of ["wrong", "hung"]) canvas.daemon.weft("trigger", name);
  await canvas.menu("hung", "Backfill");
  await page.getByLabel("From", { exact: true }).fill("2026-01-01");
  await page.getByLabel("To", { exact: true }).fill("2026-03-01");
  await expect(page.getByRole("dialog")).toContainText(/Jan 1, 2026.* to .*Mar 1, 2026/);
  await canvas.picture("backfill");
  await canvas.button("Queue 60 runs").click();
  const runs = page.getByRole("list", { name: "Runs" }).getByRole("listitem");
  await expect(runs).toHaveCount(50);
  await expect(runs.first()).toContainText(/queued.*hung for .*Mar 1, 2026, 00:00:00 UTC/);
  await runs.first().getByRole("button", { name: "Cancel run" }).click();
  await expect(runs.first()).toContainText("cancelled");
  await canvas.picture("history");
  await runs.first().getByRole("link").click();
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText(/For .*Mar 1, 2026/);

  await page.getByRole("link", { name: "Workflows" }).click();
  await expect(page.locator(".workflows > li")).toHaveText([
    "Needs attention",
    /^wrong/,
    /^broken/,
    "Running",
    /^hung.*running.*59 waiting/,
    "Others",
    /^calm/,
  ]);
  const filters = page.getByRole("navigation", { name: "Filters" }).getByRole("link");
  await expect(filters).toHaveText(["All 4", "Failed 1", "Held 0", "Late 0", "Invalid 1", "Running 1", "Paused 0"]);
  await canvas.picture("morning");
  await filters.getByText("Invalid").click();
  await expect(canvas.row("wrong")).toBeHidden();
  await page.getByRole("link", { name: /Not ready to run/ }).click();
  await page.getByRole("list", { name: "Problems" }).getByRole("button").click();
  await expect(canvas.input("broken.toml")).toBeFocused();
  await page.keyboard.type("# ");
  await expect(page.locator(".cm-line").nth(3)).toHaveText("# timeuot = 1");

  await page.getByRole("link", { name: "Workflows" }).click();
  await canvas.menu("hung", "History");
  await page.getByRole("link", { name: "Older runs" }).click();
  await expect(runs).toHaveCount(11);
  await canvas.select("Filter by status", "running");
  await expect(runs).toHaveText([/by hand/]);
  await runs.getByRole("button", { name: "Cancel run" }).click();
  await expect(runs).toHaveText([/by backfill/]);
});

test("the next time counts down, and the editor shows the schedule that is in force", async ({ canvas, page }) => {
  const timed = (cron: string) => `schedule.cron = "${cron}"\n${oneRow}`;
  await canvas.home({ "timed.toml": timed("@yearly") });
  await expect(canvas.row("timed")).toContainText("Next in");
  await page.evaluate(() => {
    const newYear = Date.UTC(new Date().getUTCFullYear() + 1, 0);
    Date.now = () => newYear - 180_000;
  });
  await expect(canvas.row("timed")).toContainText("Next in 3 minutes");
  await canvas.enter("timed");
  canvas.daemon.write({ "timed.toml": `${timed("@hourly")}timeuot = 1` });
  await expect(page.getByText("its last good version stays in force")).toBeVisible();
  await expect(page.getByRole("complementary")).toContainText(/@yearly UTC.*@hourly \(UTC\), which is not in force/);
  await canvas.menu("timed", "Pause");
  await expect(page.getByRole("complementary")).toContainText("paused");
  await canvas.picture("in-force");
  expect(canvas.daemon.weft("status")).toMatch(/timed +paused/);
});

test("a wrong token or parameter is named, and weft link finds the daemon", async ({ canvas, page }) => {
  await canvas.home({ "some.toml": `params.most = 5\n${oneRow}` });
  await canvas.button("Sign out").click();
  await page.getByLabel(/token/).fill("not-the-token");
  await canvas.button("Sign in").click();
  await expect(page.getByRole("alert")).toHaveText("That token is unknown here, or has expired");
  await page.getByLabel(/token/).fill(readFileSync(`${canvas.daemon.folder}/weft-data/token`, "utf8").trim());
  await canvas.button("Sign in").click();
  expect(new URL(canvas.daemon.weft("link")).host).toBe(new URL(canvas.daemon.link).host);
  await canvas.button("Run now").click();
  await page.getByRole("textbox", { name: "most" }).fill("many");
  await canvas.button("Run").click();
  await expect(page.getByRole("alert")).toHaveText('Parameter "most" is of type int, so it cannot be "many"');
});

test("home, a run and its Retry fit a phone", async ({ canvas, page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await canvas.home({
    "a-rather-long-name-for-a-nightly-load.toml": `schedule.cron = "@yearly"\n${failing("monday")}`,
  });
  const overflow = () =>
    page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  canvas.daemon.weft("trigger", "a-rather-long-name-for-a-nightly-load");
  const cause = page.getByRole("link", { name: /^failed .*monday/ });
  await expect(cause).toBeInViewport({ ratio: 0.99 });
  expect(await overflow()).toBe(0);
  await canvas.picture("phone-home");
  await cause.click();
  await expect(page.getByRole("alert")).toContainText("monday.csv");
  await expect(canvas.button("Retry")).toBeInViewport({ ratio: 0.99 });
  expect(await overflow()).toBe(0);
  await canvas.picture("phone-run");
  canvas.daemon.write({ "monday.csv": "n\n1\n" });
  await canvas.button("Retry").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
});

test("home groups by folder, and a workflow in one is renamed there", async ({ canvas, page }) => {
  await canvas.home({ "finance/close.toml": oneRow, "hr/pay.toml": oneRow, "top.toml": oneRow });
  const lines = page.locator(".workflows > li");
  await expect(lines).toHaveText(["finance", /close\.toml/, "hr", /pay\.toml/, "Others", /top\.toml/]);
  await canvas.select("Folder", "finance");
  await canvas.menu("finance/close", "Rename");
  await canvas.input("Name").fill("hr/close");
  await canvas.button("Rename").click();
  await expect(page.getByRole("alert")).toContainText("In another folder");
  await canvas.input("Name").fill("finance/month end");
  await canvas.button("Rename").click();
  await expect(lines).toHaveText(["finance", /finance\/month end\.toml/]);
});
