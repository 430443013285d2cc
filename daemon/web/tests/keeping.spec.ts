// No edit is lost: neither the user's own, nor one that somebody else made on disk.
import { expect, test } from "./canvas";

const first = `title = "First"
description = "One"
schedule.cron = "@yearly"

[nodes.rows]
type = "static-data"
rows = [{ n = 1 }]

[nodes.out]
type = "write-file"
from = "rows"
path = "first.csv"
`;

test("what is typed while the daemon is away is kept, and saved once it is back", async ({ canvas, page }) => {
  await canvas.open("flow", { "flow.toml": first });
  await canvas.choose("Text");
  await canvas.daemon.stop();
  await canvas.input("flow.toml").press("ControlOrMeta+End");
  await page.keyboard.type("# mine");
  await canvas.button("Save").click();
  await expect(page.getByRole("alert")).toContainText("Not saved");
  await canvas.choose("Canvas");
  await canvas.choose("Text");
  await expect(canvas.input("flow.toml")).toContainText("# mine");
  await canvas.daemon.start();
  await canvas.save();
  expect(canvas.daemon.read("flow.toml")).toBe(`${first}# mine`);
});

test("a change on disk leaves the cursor alone, is merged, and is not undone", async ({ canvas, page }) => {
  await canvas.open("flow", { "flow.toml": first });
  await canvas.choose("Text");
  const text = canvas.input("flow.toml");
  await text.press("ControlOrMeta+End");
  await page.keyboard.type("#");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => canvas.daemon.read("flow.toml")).toBe(`${first}#`);
  const theirs = first.replace("First", "Second");
  canvas.daemon.write({ "flow.toml": `${theirs}#` });
  await expect(text).toContainText("Second");
  await page.keyboard.type("!");
  await expect(text).toContainText(/first\.csv"#!$/);
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(text).not.toContainText("#");
  await expect(canvas.button("Undo")).toBeDisabled();

  canvas.daemon.write({ "flow.toml": `${theirs.replace("One", "Two")}#` });
  await canvas.save();
  await expect(page.getByText("now has both changes")).toBeVisible();
  expect(canvas.daemon.read("flow.toml")).toBe(theirs.replace("One", "Two"));
});

test("two changes to one line are the user's to settle, and a copy starts paused", async ({ canvas, page }) => {
  await canvas.open("flow", { "flow.toml": first });
  const heading = page.getByRole("heading", { level: 1 });
  await canvas.button("Workflow settings").click();
  await canvas.input("Title").fill("Mine");
  const theirs = first.replace("First", "Theirs");
  canvas.daemon.write({ "flow.toml": theirs });
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByRole("alert")).toContainText("Not saved");
  await canvas.picture("conflict");
  await canvas.button("Compare").click();
  await expect(page.getByRole("region", { name: "On disk" }).locator("mark")).toHaveText(/Theirs/);
  await canvas.button("Close").click();
  await canvas.button("Load the file").click();
  await expect(heading).toHaveText("Theirs");
  await expect(canvas.fileStatus()).toHaveText("Saved");

  const later = theirs.replace("Theirs", "Later").replace("One", "Two");
  canvas.daemon.write({ "flow.toml": later });
  await expect(heading).toHaveText("Later");
  await canvas.button("Undo").click();
  await expect(heading).toHaveText("Mine");
  await canvas.button("Save").click();
  await expect(page.getByRole("alert")).toContainText("Not saved");
  await canvas.button("Save mine as a copy").click();
  await canvas.button("Create").click();
  await expect(page.getByRole("banner")).toContainText("Paused");
  expect(canvas.daemon.weft("status")).toMatch(/flow +active.*flow-copy +paused/s);
  expect(canvas.daemon.read("flow-copy.toml")).toBe(later.replace("Later", "Mine"));
  expect(canvas.daemon.read("flow.toml")).toBe(later);

  await page.goBack();
  await expect(heading).toHaveText("Later");
  await canvas.button("Undo").click();
  await canvas.button("Save mine over it").click();
  await expect.poll(() => canvas.daemon.read("flow.toml")).toBe(later.replace("Later", "Mine"));
});

test("a dialog that changed nothing makes no conflict, and only the text that is shown runs", async ({
  canvas,
  page,
}) => {
  await canvas.open("flow", { "flow.toml": first });
  await canvas.configure("out");
  canvas.daemon.write({ "flow.toml": first.replace("First", "Second") });
  await page.waitForResponse(/\/file$/);
  await canvas.button("Cancel").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Second");
  await expect(canvas.button("Load the file")).toBeHidden();

  // A page that is out of view does not look at the disk.
  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
  await canvas.node("rows").click();
  await expect(canvas.cells(1)).toHaveText(["1"]);
  canvas.daemon.write({ "flow.toml": first.replace("n = 1", "n = 2") });
  await canvas.button("Run").click();
  await expect(page.getByText("Nothing was run")).toBeVisible();
  await expect(canvas.cells(1)).toHaveText(["2"]);
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  expect(canvas.daemon.runs()).toHaveLength(1);
  expect(canvas.daemon.read("first.csv")).toBe("n\n2\n");
});

const annotated = `[params]
# Where to.
region = "north" # or south
most = 5

# ---- Sources ----
[nodes.spare]
type = "static-data"
rows = []

[nodes.rows]
type = "static-data"
rows = [
  { a = 1, b = "x" }, # the first
  { a = 2, b = "y" }, # the second
  { a = 3, b = "z" }, # the third
]

[nodes.both]
type = "union"
from = "rows" # the feed
columnPolicy = "rename"
columnRenames.rows = { b = "c" } # theirs

[nodes.checked]
type = "schema"
from = "both"

# The amount.
[[nodes.checked.properties]]
name = "a"
min = 1 # never zero
max = 9 # by contract

# The code.
[[nodes.checked.properties]]
name = "c"
`;

test("Back, Escape and a change of mind keep a dialog's edits", async ({ canvas, page }) => {
  await canvas.open("notes", { "notes.toml": annotated });
  await canvas.configure("both");
  await canvas.choose("drop");
  await expect(page.getByText("Done removes them from the file")).toBeVisible();
  await canvas.choose("rename");
  await canvas.done();
  await expect(canvas.fileStatus()).toHaveText("Saved");

  await canvas.deselect();
  await canvas.button("Workflow settings").click();
  await canvas.input("Name 1 in Params").fill("most");
  await page.keyboard.press("Escape");
  await expect(page.getByText("There is a most already")).toBeVisible();
  await canvas.input("Name 1 in Params").fill("area");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();

  await canvas.button("Workflow settings").click();
  await canvas.input("Value 2 in Params").fill("");
  await canvas.input("Value 2 in Params").pressSequentially('[a,"b, c", 3]');
  await canvas.input("Name 2 in Params").fill("codes");
  await page.goBack();
  await expect(canvas.row("notes")).toContainText("not saved");
  await page.goForward();
  await canvas.save();
  expect(canvas.daemon.read("notes.toml")).toBe(
    annotated.replace("region", "area").replace("most = 5", 'codes = ["a", "b, c", 3]'),
  );
});

test("comments stay with their items", async ({ canvas, page }) => {
  await canvas.open("notes", { "notes.toml": annotated });
  await canvas.configure("checked");
  const amount = page.getByRole("group", { name: "Properties 1" });
  await amount.getByRole("textbox", { name: "Min", exact: true }).fill("");
  await amount.getByRole("textbox", { name: "Min", exact: true }).fill("2");
  await canvas.button("Move Properties 2 up").click();
  await canvas.done();
  await canvas.configure("rows");
  await canvas.input("Row 1, column 1").fill("");
  await canvas.button("Remove row 2").click();
  await canvas.input("Row 2, column 2").fill("y");
  await canvas.done();
  await canvas.node("spare").click();
  await page.keyboard.press("Delete");
  await canvas.wire("input", "both").click();
  await page.keyboard.press("Delete");
  await expect(canvas.wire("input", "both")).toBeHidden();
  await canvas.drag(canvas.port("rows", "out"), canvas.node("both"));
  await expect(canvas.wire("input", "both")).toBeVisible();
  await canvas.save();
  const saved = canvas.daemon.read("notes.toml");
  expect(saved).toContain("# ---- Sources ----\n\n[nodes.rows]");
  expect(saved).toContain(
    '  { b = "x" }, # the first\n  { a = 3, b = "y" }, # the third\n]\ncolumns = [{ name = "a" }, { name = "b" }]\n',
  );
  expect(saved).toContain('from = ["rows"] # the feed\n');
  expect(saved).toContain(`
# The code.
[[nodes.checked.properties]]
name = "c"

# The amount.
[[nodes.checked.properties]]
name = "a"
min = 2 # never zero
max = 9 # by contract
`);
});
