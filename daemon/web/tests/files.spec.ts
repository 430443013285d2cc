// Workflows as wholes, and the files beside them.
import { existsSync } from "node:fs";
import { expect, test } from "./canvas";

test("a workflow is renamed with its history and state, copied and deleted", async ({ canvas, page }) => {
  const follower = (leader: string) => `triggers.after = ["${leader}"] # first\nnodes.row = { type = "trigger" }\n`;
  await canvas.open("count", {
    "count.toml": `audit = true
nodes.rows = { type = "static-data", rows = [{ n = 1 }] }
nodes.runs = { type = "script", from = "rows", code = "function run(ctx) { ctx.state.n = (ctx.state.n ?? 0) + 1; return [{ n: ctx.state.n }] }" }
nodes.out = { type = "write-file", from = "runs", path = "runs.csv" }`,
    "count.test.toml": "",
    "next.toml": follower("count"),
  });
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await canvas.menu("count", "Rename");
  await canvas.input("Name").fill("tally 1");
  await expect(page.getByRole("dialog")).toContainText("changed too: next");
  await canvas.button("Rename").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("tally 1");
  expect(canvas.daemon.read("next.toml")).toBe(follower("tally 1"));
  expect(["count.toml", "tally 1.test.toml"].map((name) => existsSync(canvas.daemon.path(name)))).toEqual([
    false,
    true,
  ]);
  await canvas.choose("Runs");
  await expect(canvas.runStatus()).toHaveText("succeeded");
  await canvas.node("runs").click();
  await canvas.choose("This run");
  await expect(canvas.cells(1)).toHaveText(["1"]);
  await canvas.button("Run").click();
  await expect.poll(() => canvas.daemon.read("runs.csv")).toBe("n\n2\n");

  await canvas.menu("tally 1", "Copy");
  await canvas.button("Create").click();
  await expect(page.getByRole("banner")).toContainText(/tally 1-copy.*Paused/);
  await canvas.menu("tally 1-copy", "Delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.locator(".workflows .name a")).toHaveText(["next", "tally 1"]);
  expect(existsSync(canvas.daemon.path("tally 1-copy.toml"))).toBe(false);
});

test("nodes are copied and pasted with their wires, in another workflow too", async ({ canvas, page }) => {
  await canvas.open("one", {
    "one.toml": `nodes.a = { type = "static-data", rows = [{ n = 1 }] }
nodes.b = { type = "static-data", rows = [{ m = 2 }] }
nodes.all = { type = "union", from = ["a", "b"], columnPolicy = "rename", columnRenames.b = { m = "n" } }
`,
    "other.toml": 'nodes.b = { type = "static-data", rows = [{ other = true }] }\n',
  });
  await canvas.node("all").click();
  await page.keyboard.press("ControlOrMeta+c");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByLabel("Wire b from b to all-2")).toBeAttached();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(canvas.node("all-2")).toBeHidden();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await page.getByRole("link", { name: "Workflows" }).click();
  await canvas.enter("other");
  await canvas.deselect();
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByLabel("Wire b from b-2 to all")).toBeAttached();
  await canvas.save();
  expect(canvas.daemon.weft("preview", "workflows/other.toml", "all")).toMatch(/2 rows/);
  expect(canvas.daemon.read("other.toml")).toContain('columnRenames = { b-2 = { m = "n" } }');
});

test("a file is chosen or uploaded, and previewed with other parameters", async ({ canvas, page }) => {
  await canvas.open("load", {
    "in/jan [1].csv": "n\n1\n2\n",
    "load.toml": `params.least = 1
nodes.rows = { type = "load-file", operations = [{ type = "formula", formula = 'filterRows(n >= param("least"))' }] }`,
  });
  await canvas.configure("rows");
  await canvas.button("Choose a file").click();
  await canvas.button("in").click();
  await canvas.picture("chooser");
  await canvas.button("jan [1].csv").click();
  await expect(canvas.cells(2)).toHaveText(["2"]);

  const upload = async (text: string) => {
    canvas.daemon.write({ "../feb.csv": text });
    await canvas.button("Choose a file").click();
    await page.getByLabel("File to upload").setInputFiles(canvas.daemon.path("../feb.csv"));
  };
  await upload("n\n3\n");
  await expect(canvas.cells(1)).toHaveText(["3"]);
  const [question] = await Promise.all([canvas.answer(true), upload("n\n4\n5\n")]);
  expect(question).toContain("Replace feb.csv");
  await expect(canvas.cells(1)).toHaveText(["4"]);
  await canvas.done();

  await canvas.button("Parameters: defaults").click();
  await page.getByRole("textbox", { name: "least" }).fill("5");
  await canvas.button("Preview").click();
  await expect(canvas.cells(1)).toHaveText(["5"]);
  await expect(canvas.button("Parameters: least = 5")).toBeVisible();
});

test("a script's file is edited, and keeps a change that was made on disk meanwhile", async ({ canvas, page }) => {
  const script = "const a = 1;\nfunction run() { return [{ a, b: globalThis.b }] }\n";
  await canvas.open("coded", {
    "rows.js": script,
    "coded.toml": `nodes.start = { type = "static-data", rows = [{ n = 1 }] }
nodes.rows = { type = "script", from = "start", file = "rows.js" }`,
  });
  const edit = async () => {
    await canvas.configure("rows");
    await canvas.button("Edit the script").click();
  };
  await edit();
  await canvas.input("rows.js").press("ControlOrMeta+End");
  await page.keyboard.insertText("globalThis.b = 7;");
  await Promise.all([
    canvas.answer(false),
    canvas.page.getByRole("dialog", { name: "Edit rows.js" }).getByRole("button", { name: "Close" }).click(),
  ]);
  await canvas.picture("script");
  await page.goBack();
  await canvas.enter("coded");
  await edit();
  canvas.daemon.write({ "rows.js": script.replace("1", "2") });
  await canvas.button("Save the script").click();
  await expect(canvas.cells(1)).toHaveText(["2", "7"]);
  expect(canvas.daemon.read("rows.js")).toBe(`${script.replace("1", "2")}globalThis.b = 7;\n`);
});

test("a script that is missing is written, which mends its node", async ({ canvas, page }) => {
  await canvas.open("coded", {
    "coded.toml": `nodes.start = { type = "static-data", rows = [{ n = 1 }] }
nodes.rows = { type = "script", from = "start", file = "lib/new.js" }`,
  });
  await canvas.configure("rows");
  await canvas.button("Edit the script").click();
  await canvas.retype("lib/new.js", "function run() { return [{ n: 5 }] }");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(canvas.cells(1)).toHaveText(["5"]);
  await canvas.done();
  await expect(canvas.node("rows").locator(".flag")).toBeHidden();
});
