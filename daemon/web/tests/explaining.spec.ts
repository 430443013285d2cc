// The canvas answers what the commands do.
import { readFileSync } from "node:fs";
import { expect, test } from "./canvas";

const orders = (extra = "") =>
  `id,shop,qty,status\n${Array.from({ length: 500 }, (_, i) => `${i + 1},${"AB"[i % 2]},${(i % 50) + 1},Paid\n`).join("")}${extra}`;

const report = (audit: boolean) => `audit = ${audit}

[nodes.orders]
type = "load-file"
path = "orders.csv"

[nodes.checked]
type = "formula"
from = "orders"
formula = 'if(qty == 50, raise("info", concat("large order ", id))) filterRows(id != 7)'

[nodes.totals]
type = "write-file"
from = "checked"
path = "totals.csv"
merge = 'summarize(by(shop), units = sum(qty))'
`;

test("the grid searches, filters, sorts, steps through exceptions and downloads", async ({
  canvas,
  page,
  browserName,
}) => {
  const long = "x".repeat(5000);
  await canvas.open("report", {
    "report.toml": report(false),
    "orders.csv": orders(`501,A,0,"Paid\nREVERSED"\n502,A,0," =1+1\u200b"\n503,A,0,=${long}end\n`),
  });
  const type = async (name: string, text: string) => {
    await page.getByRole("searchbox", { name }).fill(text);
    await page.keyboard.press("Enter");
  };
  await canvas.node("checked").click();
  await expect(page.getByRole("columnheader", { name: "qty" }).locator(".histogram i")).toHaveCount(12);
  await canvas.picture("explaining-grid");
  await type("Search", "reversed");
  await expect(canvas.cells(1)).toHaveText(["501", "A", "0", "Paid↵REVERSED"]);
  await canvas.button("Show all").click();
  await type("Filter", "qty == 0");
  await expect(canvas.cells(2).last()).toHaveText("·=1+1¤");
  await canvas.button("Sort by id").click();
  await expect(page.getByRole("columnheader", { name: "id" })).toHaveAttribute("aria-sort", "ascending");
  await canvas.button("Sort by id").click();
  await expect(canvas.cells(1).first()).toHaveText("503");
  await expect(canvas.cells(1).last()).toHaveClass(/cut/);
  await canvas.cells(1).last().click();
  await expect(page.getByLabel("The whole cell")).toHaveText(`=${long}end`);
  await expect(page.getByLabel("Why", { exact: true })).toContainText("line 505 of");
  if (browserName === "chromium") {
    const [saved] = await Promise.all([page.waitForEvent("download"), canvas.button("Download these rows").click()]);
    expect(readFileSync(await saved.path(), "utf8")).toBe(
      `\ufeffid,shop,qty,status\n503,A,0,'=${long}end\n502,A,0, =1+1\u200b\n501,A,0,"Paid\nREVERSED"\n`,
    );
  }
  await type("Filter", "qyt > 1");
  await expect(page.getByLabel("Rows", { exact: true })).toContainText('did you mean "qty"');

  await canvas.button("Previous exception").click();
  await expect(page.getByLabel("Exceptions")).toHaveText("10 of 10 rows with an exception");
  await expect(page.getByLabel("Why", { exact: true })).toContainText("large order 500");
  await canvas.button("Next exception").click();
  await expect(page.getByLabel("Why", { exact: true })).toContainText("large order 50");
  await type("Go to row", "300");
  await expect(canvas.cells(300).first()).toHaveText("301");
  const width = async () => (await canvas.cells(300).first().boundingBox()).width;
  const before = await width();
  await page.getByLabel("Width of id").press("ArrowRight");
  await expect.poll(width).toBeCloseTo(before + 40, 0);

  await canvas.button("Where did this row go?").click();
  await expect(page.getByLabel("Where it went")).toContainText("totals has it in row 1");
  await canvas.button("Find a missing row").click();
  await canvas.input("Test").fill("id == 7");
  await canvas.button("Find").click();
  await expect(page.getByLabel("Missing row")).toContainText(/line 8 of .*dropped by filterRows\(id != 7\)/);
  await canvas.picture("explaining-missing");
  canvas.daemon.write({ "orders.csv": orders() });
  await expect(page.getByText("orders.csv has changed since")).toBeVisible();
});

test("a join shows its odd keys as rows, and takes the key that would match them", async ({ canvas, page }) => {
  await canvas.open("priced", {
    "priced.toml": `nodes.trades = { type = "static-data", rows = [{ "The ISIN" = "XS01" }, { "The ISIN" = "XS02" }] }
nodes.prices = { type = "static-data", rows = [{ code = "XS02", price = 4 }, { code = "XS02", price = 5 }, { code = "xs01 ", price = 9 }] }
nodes.joined = { type = "join", mustMatch = "left", from = ["trades", "prices"], keys = [{ left = "The ISIN", right = "code" }] }
`,
  });
  await canvas.node("joined").click();
  await expect(page.getByText(/node "joined" failed/)).toBeVisible();
  await canvas.select("Show", "Left, with no match");
  await expect(canvas.cells(1)).toHaveText(["XS01"]);
  await expect(page.getByRole("note")).toHaveText('≈ row 3 of prices has code "xs01 "');
  await canvas.picture("explaining-join");
  await canvas.select("Show", "Right, with a repeated key");
  await expect(canvas.cells(2)).toHaveText(["XS02", "5"]);
  await canvas.select("Show", "Right, with no match");
  await expect(canvas.cells(1)).toHaveText(["xs01·", "9"]);
  await canvas.button("Use this key").click();
  await expect(page.getByText("matched 2 of 2 left, 3 of 3 right")).toBeVisible();
  await expect(page.getByText("0 rows of prices in this view")).toBeVisible();
});

test("the lit path is the one that the row took", async ({ canvas }) => {
  await canvas.open("split", {
    "split.toml": `nodes.all = { type = "static-data", rows = [{ n = 1 }, { n = 2 }] }
nodes.odd = { type = "formula", from = "all", formula = "filterRows(n == 1)" }
nodes.even = { type = "formula", from = "all", formula = "filterRows(n == 2)" }
nodes.both = { type = "union", from = ["odd", "even"] }
`,
  });
  await canvas.node("both").click();
  await canvas.cells(2).click();
  await expect(canvas.node("even")).toHaveClass(/lit/);
  await expect(canvas.node("odd")).toHaveClass(/dim/);
});

test("an edit and two runs are compared, and a past run keeps its rows", async ({ canvas, page }) => {
  await canvas.open("report", { "report.toml": report(true), "orders.csv": orders() });
  const run = async (count: number) => {
    await canvas.button(/^(Save and run| ?Run)$/).click();
    await expect(page.getByLabel("Recent runs").getByRole("link", { name: /^succeeded/ })).toHaveCount(count);
  };
  await run(1);
  canvas.daemon.write({ "orders.csv": orders("501,A,5000,Paid\n") });
  await run(2);
  await canvas.button("Compare").click();
  await expect(page.getByRole("dialog")).toContainText(/units 6243 → 11243\s*\+5000 line 502 of orders.csv came/);
  await canvas.picture("explaining-compare");
  await canvas.button("Close").click();

  await canvas.choose("Text");
  await canvas.retype("report.toml", report(false).replace("id != 7", "id > 7").replaceAll("checked", "kept"));
  await canvas.button("What will this change?").click();
  await expect(page.getByRole("table", { name: "Columns" })).toContainText(/17743 → 17722 \(-21\).*id > 7/);
  await canvas.picture("explaining-change");
  await canvas.button("Close").click();
  await canvas.choose("Canvas");
  await canvas.save();

  await page.getByLabel("Recent runs").getByRole("link").first().click();
  await canvas.node("totals").click();
  await expect(canvas.cells(1)).toHaveText(["A", "6243"]);
  await canvas.select("A node that only this run has", "checked");
  await expect(page.getByText("499 rows, 4 columns")).toBeVisible();
  await run(3);
  await canvas.node("orders").click();
  await expect(page.getByText("Today's rows, since that run has no recording")).toBeVisible();
});
