import { rmSync } from "node:fs";
import { expect, test } from "./canvas";

test("a join of two sources, from an empty canvas to a file that weft run takes", async ({ canvas, page }) => {
  await canvas.create("priced");
  await canvas.picture("empty");
  canvas.daemon.write({ "trades.csv": "trade,symbol,quantity\nT-1,ALDR,1200\nT-2,birk,-350\nT-3,NONE,40\n" });
  await canvas.button(/Add the first node/).click();
  await canvas.picture("palette");
  await canvas.pickType("load");
  await canvas.input("Path").fill("trades.csv");
  await expect(canvas.cells(1)).toHaveText(["T-1", "ALDR", "1200"]);
  await canvas.picture("load-file");
  await canvas.done("trades");

  await canvas.add("static");
  await canvas.paste(
    canvas.input("Name of column 1"),
    'symbol\tprice\tnote\r\nALDR\t4.10\t"a, ""b"""\r\nBIRK\t27.355\t007\r\n',
  );
  await expect(canvas.cells(1)).toHaveText(["ALDR", "4.10", 'a, "b"']);
  await canvas.picture("static-data");
  await canvas.done("prices");

  await canvas.node("trades").click();
  await canvas.add("join");
  await expect(canvas.wire("left", "join")).toHaveText("left");
  await canvas.drag(canvas.port("prices", "out"), canvas.port("join", "right"));
  await expect(canvas.wire("right", "join")).toHaveText("right");
  await canvas.configure("join");
  await page.getByRole("radiogroup", { name: "Join type" }).getByRole("radio", { name: "left" }).check();
  await canvas.input("left key 1").fill("symbol");
  await canvas.input("right key 1").fill("symbol");
  const fields = page.getByRole("table", { name: "Output fields" });
  await expect(fields.getByRole("row", { name: "either symbol" }).getByRole("checkbox")).toBeChecked();
  await expect(fields.getByRole("checkbox", { checked: true })).toHaveCount(5);
  await canvas.input("left key 1").fill("upper(symbol)");
  await expect(fields.getByRole("checkbox", { checked: true })).toHaveCount(6);
  await expect(fields.getByRole("row").filter({ hasText: "same name" })).toHaveText([/symbol.*left/, /symbol.*right/]);
  await expect(canvas.cells(3)).toHaveCount(6);
  await canvas.picture("join");
  await fields.getByRole("row", { name: "right note" }).getByRole("checkbox").uncheck();
  await canvas.input("Rename right symbol").fill("quoted");
  await expect(fields.getByText("same name")).toHaveCount(0);
  await expect(canvas.cells(2)).toHaveText(["T-2", "birk", "-350", "BIRK", "27.355"]);
  await canvas.done();

  const port = await canvas.port("join", "out").boundingBox();
  await canvas.drag(canvas.port("join", "out"), { x: port.x + 90, y: port.y + 6 });
  await canvas.pickType("write-file");
  await canvas.input("Path").fill("out/priced.csv");
  await canvas.done("report");
  await expect(canvas.cells(3)).toHaveText(["T-3", "NONE", "40", "null", "null"]);
  expect(() => canvas.daemon.read("out/priced.csv")).toThrow("ENOENT");

  await canvas.cells(2).nth(4).click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText(/is 27\.355.*prices/s);
  await expect(canvas.node("prices")).toHaveClass(/lit/);
  await expect(page.getByLabel("Wire right from prices to join")).toHaveClass(/lit/);

  await canvas.button("Save and run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await expect(canvas.node("join")).toContainText("3 rows");
  await expect(page.getByRole("log")).toContainText("MULTI-SOURCE DRAIN");
  await canvas.picture("run");
  const priced =
    "trade,symbol,quantity,quoted,price\nT-1,ALDR,1200,ALDR,4.10\nT-2,birk,-350,BIRK,27.355\nT-3,NONE,40,,\n";
  expect(canvas.daemon.read("out/priced.csv")).toBe(priced);
  rmSync(canvas.daemon.path("out"), { recursive: true });
  canvas.daemon.weft("run", "workflows/priced.toml");
  expect(canvas.daemon.read("out/priced.csv")).toBe(priced);
  expect(canvas.daemon.read("priced.toml")).toMatch(
    /^\[nodes\.trades\]\ntype = "load-file"\npath = "trades.csv"\nposition = \[0, 0\]\n\n/,
  );
});

test("a merge formula from a starter, whose handle is then renamed", async ({ canvas, page }) => {
  await canvas.create("costs");
  canvas.daemon.write({ "orders.csv": "sku,units\nA,2\nB,3\n", "catalog.csv": "sku,cost\nB,1.50\nA,0.25\n" });
  for (const name of ["orders", "catalog"]) {
    await canvas.add("load-file");
    await canvas.input("Path").fill(`${name}.csv`);
    await canvas.done(name);
  }
  await canvas.node("orders").click();
  await canvas.add("write-file");
  await canvas.input("Path").fill("costs.csv");
  await canvas.done("costs");
  await canvas.drag(canvas.port("catalog", "out"), canvas.node("costs"));
  await expect(canvas.wire("input", "costs")).toHaveText("input");
  await expect(canvas.wire("catalog", "costs")).toHaveText("catalog");

  await canvas.configure("costs");
  for (const [starter, row] of [
    ["Stack", ["A", "2", "null"]],
    ["Pair by position", ["A", "2", "1.50"]],
    ["Keep every key", ["A", "2", "0.25"]],
    ["Stack", ["A", "2", "null"]],
    ["Fill the gaps", ["A", "2", "0.25"]],
    ["Look up by key", ["A", "2", "0.25"]],
  ] as const) {
    await canvas.button(starter).click();
    await expect(canvas.cells(1)).toHaveText([...row]);
  }
  const merge = canvas.input("Merge");
  await expect(merge).toContainText('inputs().prop("catalog").find("sku", prop("sku")).prop("cost")');
  await merge.press("ControlOrMeta+End");
  await merge.pressSequentially('setProp("total", rund(cost * uni');
  await expect(page.getByRole("option", { name: /^units/ })).toBeVisible();
  await canvas.picture("merge");
  await page.getByRole("option", { name: /^units/ }).click();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("rund");
  await page.locator(".cm-lintRange-error").click({ position: { x: 1, y: 6 } });
  for (const _ of "rund") await page.keyboard.press("Delete");
  await page.keyboard.type("abs");
  await expect(canvas.cells(2)).toHaveText(["B", "3", "1.50", "4.50"]);
  await canvas.done();

  await canvas.wire("catalog", "costs").click();
  await expect(canvas.cells(1)).toHaveText(["B", "1.50"]);
  await canvas.input("Handle").fill("price list");
  await canvas.input("Handle").press("Enter");
  await expect(canvas.wire("price list", "costs")).toBeVisible();
  await canvas.picture("wire");

  await canvas.node("costs").click();
  await canvas.cells(2).nth(3).click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText(/is 4\.50.*line 2 of catalog\.csv/s);
  await canvas.save();
  expect(canvas.daemon.read("costs.toml")).toContain('from = ["orders", "catalog as price list"]');
  expect(canvas.daemon.read("costs.toml")).toContain('inputs().prop("price list").find(');
  canvas.daemon.weft("run", "workflows/costs.toml");
  expect(canvas.daemon.read("costs.csv")).toBe("sku,units,cost,total\nA,2,0.25,0.50\nB,3,1.50,4.50\n");
});

test("a union's order and renames, with only the keyboard", async ({ canvas, page }) => {
  await canvas.open("both", {
    "both.toml": `nodes.north = { type = "static-data", rows = [{ city = "Oslo", n = 1.50 }] }
nodes.south = { type = "static-data", rows = [{ town = "Faro", n = 2 }] }
`,
  });
  await canvas.node("north").press("Enter");
  await page.keyboard.press("a");
  await canvas.pickType("union");
  await expect(canvas.wire("input", "union")).toHaveText("1 · input");
  await page.getByRole("combobox", { name: "Wire from" }).pressSequentially("south");
  await canvas.button("Add wire").press("Enter");
  await canvas.button("Move south up").press("Enter");
  await expect(canvas.wire("south", "union")).toHaveText("1 · south");
  await canvas.node("union").press("Enter");
  await canvas.input("Rename town of south").pressSequentially("city");
  await expect(canvas.cells(1)).toHaveText(["Faro", "2"]);
  await canvas.picture("union");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(canvas.cells(2)).toHaveText(["Oslo", "1.50"]);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"]) await page.getByRole("grid").press(key);
  await expect(page.getByRole("region", { name: "Why" })).toContainText("Why n of row 2 is 1.50");

  await canvas.node("north").press("Enter");
  await expect(canvas.node("north")).toHaveClass(/selected/);
  await page.keyboard.press("Enter");
  await canvas.input("Row 2, column 1").pressSequentially("Bodø");
  await page.keyboard.press("Escape");
  await expect(canvas.cells(2)).toHaveText(["Bodø", "null"]);
  await page.keyboard.press("Delete");
  await expect(canvas.node("north")).toBeHidden();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(canvas.wire("input", "union")).toHaveText("2 · input");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByLabel("File status")).toHaveText("Saved");
  expect(canvas.daemon.weft("preview", "workflows/both.toml", "union")).toMatch(/Faro.*Oslo +1\.50.*Bodø/s);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Lay out automatically");
  await canvas.picture("shortcuts");
});
