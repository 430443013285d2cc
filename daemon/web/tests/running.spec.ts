import { cpSync } from "node:fs";
import { expect, test } from "./canvas";

test("a new user gets from the printed link to a first run", async ({ canvas, page }) => {
  await canvas.daemon.start();
  await page.goto(canvas.daemon.link.replace(/.$/, "x"));
  await expect(page.getByRole("alert")).toContainText("weft link");
  await canvas.picture("sign-in");
  await page.goto(canvas.daemon.link);
  await expect(page.getByRole("heading", { name: "Your first workflow" })).toBeVisible();
  expect(page.url()).not.toContain("signin");
  await canvas.picture("welcome");
  await canvas.button("Open the example").click();
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  expect(canvas.daemon.read(`out/${new Date().toISOString().slice(0, 10)}-priced.csv`)).toContain(
    "T-1,ALDR,1200,4.10,4920.00\n",
  );
});

test("home runs with parameters, and pauses", async ({ canvas, page }) => {
  canvas.daemon.write({
    "greet.toml": `title = "Greet somebody"
schedule.cron = "0 6 1 1 *"
params.who = "world"
nodes.one = { type = "static-data", rows = [{ n = 1 }] }
nodes.out = { type = "write-file", from = "one", path = "greeting.csv", merge = 'setProp("who", param("who"))' }`,
    "broken.toml": "nodes.a.type = 'nonsense'",
  });
  await canvas.daemon.start();
  await page.goto(canvas.daemon.link);
  const row = page.getByRole("listitem", { name: "greet" });
  await expect(row).toContainText("Next in");
  await row.getByRole("button", { name: "Run now" }).click();
  await expect(page.getByRole("textbox", { name: "who" })).toHaveAttribute("placeholder", "world");
  await page.getByRole("textbox", { name: "who" }).fill("Ines");
  await canvas.picture("parameters");
  await canvas.button("Run").click();
  await expect(row.getByRole("link", { name: /^succeeded/ })).toBeVisible();
  expect(canvas.daemon.read("greeting.csv")).toBe("n,who\n1,Ines\n");
  await expect(page.getByRole("listitem", { name: "broken" })).toContainText("Not ready to run");
  await canvas.picture("home");
  await canvas.menu("greet", "Pause");
  await expect(row).toContainText("paused");
  expect(canvas.daemon.weft("status")).toMatch(/greet +paused/);
  await row.getByRole("link", { name: /^succeeded/ }).click();
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText("who = Ines");
});

test("a run is watched, cancelled and retried", async ({ canvas, page }) => {
  await canvas.open("slow", {
    "slow.toml": `nodes.rows = { type = "load-file", path = "rows.csv" }
nodes.wait = { type = "script", from = "rows", code = "function run(ctx) { console.log('waiting'); while (ctx.rows.length > 1); }" }`,
    "rows.csv": "n\n1\n2\n",
  });
  await canvas.button("Run").click();
  await expect(canvas.node("rows").locator(".result.succeeded")).toHaveText("2 rows");
  await expect(canvas.node("wait").locator(".result.running")).toBeVisible();
  await expect(page.getByRole("log")).toContainText("waiting");
  await canvas.picture("running");
  await canvas.button("Cancel run").click();
  await expect(canvas.runStatus()).toHaveText("cancelled");
  canvas.daemon.write({ "rows.csv": "n\n1\n" });
  await canvas.button("Retry").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await expect(page.getByRole("list", { name: "Timeline" }).getByRole("listitem")).toHaveText([
    /rows.*1 row/,
    /wait.*1 row/,
  ]);
});

test("a node that failed closed points to the cause, whose cells stay text", async ({ canvas, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await canvas.open("checked", {
    "checked.toml": `[nodes.rows]
type = "static-data"
title = "${markup}"
rows = [{ name = "${markup}", n = 1 }, { name = "b", n = -2 }]

[nodes.check]
type = "formula"
from = "rows"
formula = '''
if(n < 0, raise("error", "below zero"))
if(n < 0, setStyle("n", "background", "#ffd24d"))
'''

[nodes.out]
type = "write-file"
from = "check"
path = "out.csv"

[nodes.alarm]
type = "write-file"
from = "out.error"
path = "alarm.csv"
`,
  });
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("failed");
  await canvas.node("out").getByRole("button", { name: "because of check" }).click();
  await expect(page.getByRole("complementary")).toContainText("error on row 2: below zero");
  await canvas.picture("failed");
  await canvas.button("Switch theme").click();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await canvas.choose("Data");
  await expect(canvas.cells(1)).toHaveText([markup, "1"]);
  await expect(canvas.cells(2).nth(1)).toHaveCSS("background-color", "rgb(255, 210, 77)");
  await expect(page.getByRole("img", { name: "error: below zero" })).toBeVisible();
  await canvas.cells(1).first().click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  await expect(page.getByLabel("Wire input from out to alarm")).toHaveClass(/control/);
  await canvas.picture("dark");
});

test("a cell's story lights only its own path", async ({ canvas, page }) => {
  cpSync("../../examples", canvas.daemon.path(""), { recursive: true });
  await canvas.open("price-trades", {});
  await canvas.button("Run").click();
  await page.getByRole("dialog").getByRole("button", { name: "Run" }).click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await canvas.node("report").click();
  await canvas.cells(2).nth(5).click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText(/-10148\.71.*london\.csv/s);
  await expect(canvas.node("london")).toHaveClass(/lit/);
  await expect(canvas.node("zurich")).toHaveClass(/dim/);
  await canvas.picture("canvas");
});

test("rows that are no longer shown are freed", async ({ canvas, page }) => {
  cpSync("../../examples", canvas.daemon.path(""), { recursive: true });
  await canvas.open("price-trades", {});
  const kept = page.waitForResponse(/\/rows$/);
  await canvas.node("london").click();
  const { snapshot } = await (await kept).json();
  await expect(canvas.cells(2).first()).toBeVisible();
  const freed = page.waitForResponse(new RegExp(`/snapshots/${snapshot}$`));
  await canvas.node("zurich").click();
  expect((await freed).status()).toBe(204);
});

test("a new shape is accepted, and a hold released, on the failed run", async ({ canvas, page }) => {
  await canvas.open("load", {
    "load.toml": `nodes.rows = { type = "load-file", path = "rows.csv" }
nodes.new = { type = "script", from = "rows", code = "function run(ctx) { ctx.state.seen = ctx.rows.length; return ctx.rows }" }
nodes.log = { type = "sql-write", from = "new", url = "sqlite:log.db", table = "t", create = true, merge = 'select("n")' }
nodes.few = { type = "formula", from = "log", formula = 'if(rows > 1, raise("error", "too many"))' }
nodes.out = { type = "write-file", from = "few", path = "out.csv" }`,
    "rows.csv": "n,note\n1,a\n",
  });
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  canvas.daemon.write({ "rows.csv": "n\n1\n2\n" });
  await canvas.button("Run").click();
  await expect(canvas.button("Accept the new shape")).toBeVisible();
  await canvas.picture("new-shape");
  await canvas.button("Accept the new shape").click();
  await expect(canvas.button("Accept the new shape")).toBeHidden();
  await canvas.button("Retry").click();
  await expect(canvas.button("Go on after those rows")).toBeVisible();
  expect(canvas.daemon.weft("status")).toMatch(/load +held/);
  await page.getByRole("link", { name: "Workflows" }).click();
  await page.getByRole("link", { name: /^held/ }).click();
  await canvas.picture("held");
  page.once("dialog", (dialog) => dialog.accept());
  await canvas.button("Go on after those rows").click();
  await expect(page.getByText("The workflow is released.")).toBeVisible();
  expect(canvas.daemon.weft("status")).toMatch(/load +active/);
});
