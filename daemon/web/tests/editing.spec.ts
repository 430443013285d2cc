import { execFileSync } from "node:child_process";
import { expect, test } from "./canvas";

const commented = `# Written by hand.
title = 'Letters'   # odd spacing

[nodes.people]
type = "static-data"
rows = [{ name = "Ines", team = 1 }]

# The teams.
[nodes.teams]
type = "static-data"
rows = [{ team = 1, label = "Ops" }]

[nodes.letter]
type = "schema"
from = [
  "people", # first
  "teams",  # second
]
properties = [{ name = "name" }, { name = "label", source = "teams.label" }]
match.teams = { team = "team" }
operations = [
  { type = "template", template = "{{ inputs.teams[0].label }} teams" },
  { type = "script", code = "function run(ctx) { return ctx.tables.teams.rows() }" },
]
`;

test("a save changes only the lines concerned, and a rename lists the script that it left", async ({
  canvas,
  page,
}) => {
  await canvas.open("letters", { "letters.toml": commented });
  await canvas.wire("teams", "letter").click();
  await canvas.input("Handle").fill("units");
  await canvas.deselect();
  await expect(page.getByRole("list", { name: "Not rewritten" })).toHaveText(
    /^letter\.operations\.1\.code: the script/,
  );
  await canvas.picture("rename");
  await canvas.button("Dismiss").click();
  await canvas.save();
  const renamed = commented
    .replace('"teams",  #', '"teams as units",  #')
    .replace('"teams.label"', '"units.label"')
    .replace("match.teams", "match.units")
    .replace("inputs.teams", "inputs.units");
  expect(canvas.daemon.read("letters.toml")).toBe(renamed);

  await canvas.configure("letter");
  await canvas.picture("schema");
  const script = page.getByRole("group", { name: "Operation 2" }).getByRole("textbox", { name: "Code" });
  await script.fill("");
  await script.pressSequentially("function run(ctx) { return ctx.tables.");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["input", "units"]);
  await expect(page.locator(".cm-lintRange-error")).toBeVisible();
  await canvas.input("Template").fill("");
  await canvas.input("Template").pressSequentially("It's {{ row.la");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/^label/]);
  await canvas.button("Cancel").click();
  await expect(page.getByLabel("File status")).toHaveText("Saved");

  await canvas.wire("input", "letter").click();
  await page.keyboard.press("Delete");
  await expect(canvas.wire("input", "letter")).toBeHidden();
  await expect(canvas.wire("units", "letter")).toBeVisible();
  await canvas.button("Undo").click();
  const box = await canvas.node("teams").boundingBox();
  await canvas.drag(canvas.node("teams"), { x: box.x + 40, y: box.y + 90 });
  await canvas.save();
  expect(canvas.daemon.read("letters.toml").replace(/(?<="Ops" }\]\n)position = \[-?\d+, -?\d+\]\n/, "")).toBe(renamed);
});

const unusual = `[triggers]
after = { workflow = "other", on = "failure" }

[nodes.exact]
type = "static-data"
rows = [{ name = "a", size = 1e3 }]

[nodes.notes]
type = "static-data"
rows = [{ note = "one" }, { note = "two\\nlines", tags = ["x"] }]

[nodes.plain]
type = "static-data"
rows = [{ a = 1, b = 2 }]
`;

test("a form keeps the values that it was not asked to change", async ({ canvas, page }) => {
  await canvas.open("unusual", { "unusual.toml": unusual });
  await canvas.button("Workflow settings").click();
  await canvas.input("Value 1 in After").fill("another");
  await canvas.done();
  await canvas.configure("exact");
  await canvas.input("Row 1, column 1").fill("z");
  await canvas.done();
  await canvas.configure("plain");
  await canvas.input("Name of column 2").fill("a");
  await canvas.button("Done").click();
  await expect(page.getByText("There is a column a already")).toBeVisible();
  await canvas.input("Name of column 2").fill("c");
  await canvas.done();
  await canvas.configure("notes");
  await canvas.button("Move Rows 2 up").click();
  await expect(canvas.input("Value 1 in Rows 1")).toHaveValue("two\nlines");
  await canvas.button("Cancel").click();
  await canvas.save();
  expect(canvas.daemon.read("unusual.toml")).toBe(
    unusual.replace('"other"', '"another"').replace('name = "a"', 'name = "z"').replace("b = 2", "c = 2"),
  );
});

test("the text view and the workflow's settings keep a Windows file's line ends", async ({ canvas, page }) => {
  const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  await canvas.open("letters", { "letters.toml": windows(commented) });
  await canvas.button("Workflow settings").click();
  await canvas.button("Add Schedule").click();
  await canvas.input("Cron").fill("@daily");
  await canvas.input("Timezone").fill("Asia/Tokyo");
  await expect(page.getByRole("list", { name: "Next times" }).getByRole("listitem")).toHaveText(
    Array(5).fill(/00:00:00 GMT\+9$/),
  );
  await canvas.picture("settings");
  await canvas.input("Timezone").fill("");
  await canvas.done();
  await canvas.choose("Text");
  await canvas.input("letters.toml").press("ControlOrMeta+End");
  await page.keyboard.type("timeuot = 1");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("timeuot");
  await canvas.choose(/Problems/);
  await expect(page.getByRole("list", { name: "Problems" })).toContainText('did you mean "timeout"');
  await canvas.picture("text");
  await canvas.input("letters.toml").press("Shift+Home");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("# end");
  await page.keyboard.press("ControlOrMeta+s");
  const expected = `${commented.replace("spacing\n", 'spacing\n\n[schedule]\ncron = "@daily"\n')}# end`;
  await expect.poll(() => canvas.daemon.read("letters.toml")).toBe(windows(expected));
});

test("a third party's type is in the palette, with a form", async ({ canvas, page }) => {
  execFileSync("go", ["build", "-o", `${canvas.daemon.folder}/plugins/weft-plugin-bank`, "."], {
    cwd: "../../examples/plugins/go",
  });
  await canvas.open("letters", { "letters.toml": commented });
  await canvas.node("people").click();
  await canvas.add("iban");
  await canvas.input("Column").fill("name");
  // A plugin may call another system, so its rows wait to be asked for.
  await expect(page.getByText("Out of date")).toBeVisible();
  await canvas.button("Refresh rows").click();
  await expect(page.getByRole("dialog").getByRole("rowheader").getByRole("img")).toBeVisible();
});

test("a read-only daemon shows and runs, but edits nothing", async ({ canvas, page }) => {
  await canvas.open("letters", { "letters.toml": commented, "../config.toml": "readOnly = true" });
  await expect(page.getByLabel("File status")).toHaveText("Read-only");
  await expect(canvas.button("Add node")).toBeHidden();
  await canvas.node("teams").click();
  await page.keyboard.press("Delete");
  await expect(canvas.cells(1)).toHaveText(["1", "Ops"]);
  await expect(canvas.button("Delete")).toBeHidden();
  await canvas.button("Settings").click();
  await expect(canvas.input("Row 1, column 1")).toBeDisabled();
  await canvas.picture("read-only");
  await canvas.button("Close").click();
  await canvas.button("Keyboard shortcuts").click();
  await expect(page.getByRole("dialog")).not.toContainText(/Save|Delete|Undo|paste/);
  await canvas.button("Close").click();
  await canvas.button("More for letters").click();
  await expect(page.locator(".menu .card > *")).toHaveText(["History", "Activity", "Pause"]);
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  expect(canvas.daemon.read("letters.toml")).toBe(commented);
});
