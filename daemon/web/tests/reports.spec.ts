import { expect, test } from "./canvas";

const orders = {
  "orders.csv": `day,country,qty,unit price
2026-01-08,DE,3,40.00
2026-01-15,FR,2,95.50
2026-01-29,DE,1,18.00
2026-02-11,DE,5,40.00
2026-02-24,FR,1,95.50
`,
};
const load = '[nodes.orders]\ntype = "load-file"\npath = "orders.csv"\n';

test("a report is filtered, summarized, sorted and pivoted with no formula typed", async ({ canvas, page }) => {
  await canvas.open("report", { ...orders, "report.toml": load });
  await canvas.node("orders").click();
  await canvas.add("filter");
  await canvas.button("Add a test").click();
  await canvas.select("Column of test 1", "unit price");
  await canvas.select("Comparison of test 1", "is more than");
  await canvas.input("Value of test 1").fill("20");
  await expect(page.getByRole("dialog")).toContainText("4 rows");
  await canvas.picture("filter");
  await canvas.done();

  await canvas.add("summarize");
  await canvas.button("Add a key").click();
  await canvas.select("Column of key 1", "day");
  await canvas.select("Period of key 1", "by week");
  await expect(canvas.cells(1)).toHaveText(["2026-W02", "1"]);
  await canvas.select("Period of key 1", "by month");
  await canvas.button("Add a key").click();
  await canvas.button("Add a total").click();
  await canvas.input("Name of total 2").fill("Units sold");
  await expect(canvas.cells(1)).toHaveText(["2026-01", "DE", "1", "3"]);
  await canvas.picture("summarize");
  await canvas.done();

  await canvas.add("sort");
  await canvas.button("Add a key").click();
  await canvas.select("Column of key 1", "month");
  await canvas.select("Order of key 1", "descending");
  await canvas.done();

  await canvas.add("pivot");
  await canvas.select("Column of the new columns", "month");
  await canvas.button("Add a key").click();
  await canvas.select("Column of key 1", "country");
  await canvas.select("Kind of the cells", "Sum of");
  await canvas.select("Column of the cells", "Units sold");
  await canvas.picture("pivot");
  await canvas.done();
  await expect(canvas.cells(1)).toHaveText(["DE", "5", "3"]);
  await canvas.save();
  expect(canvas.daemon.read("report.toml").match(/(?<=^formula = .).*(?=.$)/gm)).toEqual([
    'filterRows(prop("unit price") > 20)',
    'summarize(by(month = formatDate(day, "%Y-%m"), country), count = count(), "Units sold" = sum(qty))',
    "sortBy(desc(month))",
    'pivot(by(country), month, sum(prop("Units sold")))',
  ]);

  await canvas.configure("sort");
  await expect(page.getByRole("combobox", { name: "Order of key 1" })).toHaveValue("down");
  await canvas.choose("Formula");
  await canvas.retype("Formula", "sortBy(month) limit(1)");
  await expect(page.getByRole("radiogroup", { name: "Edit as" })).toBeHidden();
  await canvas.done();
  await expect(canvas.node("sort")).toContainText("formula");
});

test("an unknown column and a wrong type are found at their place, with no run", async ({ canvas, page }) => {
  await canvas.open("checked", {
    ...orders,
    "checked.toml": `${load}
[nodes.misspelt]
type = "formula"
from = "orders"
formula = "filterRows(qtty > 1)"

[nodes.mistyped]
type = "formula"
from = "orders"
formula = 'setProp("n", country * 2)'

[nodes.unfinished]
type = "write-file"
from = "orders"

[nodes.remote]
type = "sql-query"
url = "\${secrets.NOT_SET}"
query = "select 1"

[nodes.stored]
type = "sql-query"
url = "sqlite:stored.db"
query = "select 1 as n"

[nodes.after]
type = "formula"
from = "stored"
formula = "sortBy(m)"
`,
  });
  await canvas.choose(/Problems/);
  const problems = page.getByRole("list", { name: "Problems" });
  await expect(problems).toContainText(/qtty.*did you mean "qty".*line 8.*text.*line 13.*path/s);
  await expect(page.getByRole("list", { name: "Not checked" })).toContainText(
    /NOT_SET.*node "stored".*columns of unfinished,/s,
  );
  await canvas.picture("columns");
  await canvas.configure("mistyped");
  await expect(page.locator(".cm-lintRange-error")).toBeVisible();
  await canvas.retype("Formula", 'setProp("n", contry)');
  await expect(page.locator(".cm-lintRange-error")).toHaveText("contry");
  await canvas.retype("Formula", 'setProp("n", country)');
  await expect(page.locator(".cm-lintRange-error")).toBeHidden();
});

test("the columns of a query are known from its last run", async ({ canvas, page }) => {
  await canvas.open("queried", {
    "stored.db": "",
    "queried.toml": `nodes.stored = { type = "sql-query", url = "sqlite:stored.db", query = "select 1 as amount" }
nodes.after = { type = "formula", from = "stored", formula = "limit(1)" }`,
  });
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await canvas.configure("after");
  await canvas.retype("Formula", "limit(1) sortBy(amont)");
  await expect(page.getByRole("dialog").locator(".remark").first()).toContainText(/amont.*last successful run/s);
});

test("the editor completes reports, with the columns of each step", async ({ canvas, page }) => {
  await canvas.open("typed", {
    ...orders,
    "typed.toml": `${load}operations = [{ type = "formula", formula = "limit(9)" }]`,
  });
  await canvas.configure("orders");
  const formula = canvas.input("Formula");
  const offered = page.getByRole("listbox").getByRole("option");
  for (const [typed, first] of [
    ["limit(9) coun", /^countrytext/],
    ["summa", /^summarize/],
    ["summarize(b", /^by\(key/],
    ["summarize(\nn = quant", /^quantile/],
    ["summarize(n = sum", /^sum\(x\)/],
    ["window(n = dense", /^denseRank/],
    ["summarize(revenue = sum(qty)) sortBy(rev", /^revenue/],
  ] as const) {
    await canvas.retype("Formula", typed);
    await expect(async () => {
      await formula.press("Control+Space");
      await expect(offered.first()).toHaveText(first, { timeout: 1000 });
    }).toPass();
  }
  await canvas.retype("Formula", "summarize(n = r");
  await formula.press("Control+Space");
  await expect(offered.filter({ hasText: /^round/ })).toBeVisible();
  await expect(offered.filter({ hasText: /^(rank|running|renameProp)/ })).toHaveCount(0);
});

test("a total's story has each source's share, and pages through its rows", async ({ canvas, page }) => {
  const numbers = (from: number) => `n\n${Array.from({ length: 12 }, (_, i) => from + i).join("\n")}\n`;
  await canvas.open("total", {
    "small.csv": numbers(1),
    "large.csv": numbers(101),
    "total.toml": `nodes.small = { type = "load-file", path = "small.csv" }
nodes.large = { type = "load-file", path = "large.csv" }
nodes.both = { type = "union", from = ["small", "large"] }
nodes.total = { type = "formula", from = "both", formula = "summarize(total = sum(n))" }`,
  });
  await canvas.node("total").click();
  await canvas.cells(1).first().click();
  const story = page.getByRole("region", { name: "Why" });
  await expect(story.locator("li.share")).toHaveText([/large\.csv/, /small\.csv/]);
  await expect(story.locator("li.share").first()).toContainText("1278");
  await canvas.picture("shares");
  await canvas.button("and 14 more").click();
  await canvas.button("and 4 more").click();
  await expect(story.locator("li.source")).toHaveCount(24);
  await expect(story.locator("li.source").last()).toContainText("line 2 of small.csv");
});

test("a file's header and footer are detected, or else chosen", async ({ canvas }) => {
  await canvas.open("loaded", { "orders.csv": "name,n\nAl,3\nBo,4\nTotal,7\n", "loaded.toml": load });
  await canvas.configure("orders");
  await expect(canvas.cells(2)).toHaveText(["Bo", "4"]);
  await expect(canvas.cells(3)).toHaveCount(0);
  await canvas.button(/^More: /).click();
  await canvas.input("Skip footer").fill("0");
  await expect(canvas.cells(3)).toHaveText(["Total", "7"]);
  await canvas.select("Header", "no");
  await expect(canvas.cells(1)).toHaveText(["name", "n"]);
  await canvas.done();
  await canvas.save();
  expect(canvas.daemon.read("loaded.toml")).toBe(`${load}skipFooter = 0\nheader = false\n`);
});

test("a join is given a test of each pair, and keeps the rows with no match", async ({ canvas, page }) => {
  await canvas.open("bank", {
    "bank.toml": `nodes.paid = { type = "static-data", rows = [{ amount = 100 }, { amount = 250 }] }
nodes.due = { type = "static-data", rows = [{ owed = 103 }, { owed = 101 }] }
nodes.matched = { type = "join", from = ["paid", "due"] }
`,
  });
  await canvas.configure("matched");
  await expect(page.getByRole("row", { name: "right owed" })).toBeVisible();
  await canvas.input("Where").pressSequentially("amou");
  await page.getByRole("option", { name: 'left.prop("amount")' }).click();
  await page.keyboard.insertText(' + 5 > right.prop("owed") && left.prop("amount") < right.prop("owed")');
  await canvas.input("Closest").fill('right.prop("owed")');
  await page.getByRole("checkbox", { name: "One to one" }).check();
  await expect(canvas.cells(1)).toHaveText(["100", "101"]);
  await canvas.picture("join-where");
  await canvas.choose("anti");
  await expect(canvas.cells(1)).toHaveText(["250"]);
  await expect(page.getByRole("row", { name: "right owed" })).toBeHidden();
  await canvas.done();
  await canvas.save();
  expect(canvas.daemon.read("bank.toml")).toContain(
    `where = 'left.prop("amount") + 5 > right.prop("owed") && left.prop("amount") < right.prop("owed")', closest = 'right.prop("owed")', oneToOne = true, joinType = "anti" }`,
  );
});
