// The rows are those that the screen leads one to expect.
import { expect, test } from "./canvas";

test("static data is the grid that is shown, with a type and a date order for each column", async ({
  canvas,
  page,
}) => {
  await canvas.open("grid", {
    "grid.toml": `nodes.pasted = { type = "static-data" }
nodes.zips = { type = "static-data", rows = [{ zip = "10115" }] }
nodes.listed = { type = "static-data", csv = "code,n\\n007,1" }
`,
  });
  await canvas.configure("pasted");
  await canvas.paste(
    canvas.input("Name of column 1"),
    '\tsinger\tday\tfee\r\na; b\t"Weird Al" Yankovic\t03/04/2026\t1.200,50\r\nTotal\t"two\nlines"\t5.4.2026\t7\r\n',
  );
  await expect(canvas.input("Name of column 1")).toHaveValue("column_1");
  await expect(canvas.cells(1)).toHaveText(["a; b", '"Weird Al" Yankovic', "03/04/2026", "1.200,50"]);
  await canvas.select("Type of column 3", "date");
  await expect(canvas.input("Row 1, column 3")).toHaveAttribute("aria-invalid", "true");
  await canvas.picture("grid");
  await canvas.select("Date order of column 3", "day, month, year");
  await canvas.select("Type of column 4", "number, as 1.234,5");
  await expect(canvas.cells(1)).toHaveText(["a; b", '"Weird Al" Yankovic', "2026-04-03", "1200.50"]);
  await expect(canvas.cells(2)).toHaveText(["Total", "two↵lines", "2026-04-05", "7"]);
  await canvas.done();

  await canvas.configure("zips");
  await canvas.paste(canvas.input("Name of column 2"), "people\n12\n");
  await canvas.input("Row 2, column 1").fill("80331");
  await expect(page.getByRole("columnheader", { name: /^(zip|people) / })).toHaveText(["ziptext", "peopleint"]);
  await canvas.done();
  await canvas.configure("listed");
  await canvas.button("Turn it into a grid").click();
  await expect(canvas.input("Row 1, column 1")).toHaveValue("007");
  await canvas.done();
  await canvas.save();
  expect(canvas.daemon.read("grid.toml")).toContain(`rows = [{ zip = "10115", people = 12 }, { zip = "80331" }] }
nodes.listed = { type = "static-data", rows = [{ code = "007", n = 1 }] }`);
});

test("each wire has a line of its own, and stays selected when it is moved", async ({ canvas, page }) => {
  await canvas.open("twice", {
    "twice.toml": `nodes.a = { type = "static-data", rows = [{ n = 1 }] }
nodes.b = { type = "static-data", rows = [{ n = 2 }] }
nodes.all = { type = "union", from = ["a", "b"] }
`,
  });
  await canvas.drag(canvas.port("a", "out"), canvas.node("all"));
  const [one, other] = [await canvas.wire("a", "all").boundingBox(), await canvas.wire("input", "all").boundingBox()];
  expect(Math.abs(one.y - other.y)).toBeGreaterThan(one.height);
  await canvas.picture("twice");
  await canvas.wire("b", "all").click();
  await canvas.button("Move b up").click();
  await expect(canvas.wire("b", "all")).toHaveText("1 · b");
  await expect(canvas.input("Handle")).toHaveValue("b");
  await canvas.button("Delete wire").click();
  await expect(page.locator(".wire-label")).toHaveText(["1 · input", "2 · a"]);
});

test("a join's key may have a space in it, and a full join keeps every row's key", async ({ canvas, page }) => {
  await canvas.open("codes", {
    "codes.toml": `nodes.ours = { type = "static-data", rows = [{ "Country Code" = "de", name = "Ours" }] }
nodes.theirs = { type = "static-data", rows = [{ "Country Code" = "FR", name = "Theirs" }] }
nodes.both = { type = "join", from = ["ours", "theirs"], joinType = "full" }
`,
  });
  await canvas.configure("both");
  await expect(canvas.button("Match on Country Code")).toBeVisible();
  for (const [side, typed, completed] of [
    ["right", "Country Code", "Country Code"],
    ["left", "upper(Country Co", 'upper(prop("Country Code"))'],
  ]) {
    await canvas.input(`${side} key 1`).pressSequentially(typed);
    await page.getByRole("option", { name: /^Country Code/ }).click();
    await expect(canvas.input(`${side} key 1`)).toHaveText(completed);
  }
  await canvas.button("Keep the first of each").click();
  await expect(canvas.cells(2)).toHaveText(["FR", "null"]);
  await expect(canvas.cells(1)).toHaveText(["de", "Ours"]);
});

test("a look-up takes the likely key, every column, and overwrites none", async ({ canvas }) => {
  const details = Array.from({ length: 9 }, (_, i) => `d${i}`);
  await canvas.open("music", {
    "track.csv": "TrackId,Name,GenreId\n1,Jazz,2\n",
    "genre.csv": `GenreId,Name,${details}\n1,Jazz,${details}\n2,Rock,${details}\n`,
    "music.toml": `nodes.Track = { type = "load-file", path = "track.csv" }
nodes.Genre = { type = "load-file", path = "genre.csv" }
nodes.both = { type = "operation", from = ["Track", "Genre"] }
`,
  });
  await canvas.configure("both");
  await canvas.button("Look up by key").click();
  await expect(canvas.cells(1).nth(3)).toHaveText("Rock");
  await expect(canvas.cells(1).nth(2)).toHaveText("2");
  await expect(canvas.page.getByRole("dialog")).toContainText("1 row, 13 columns");
  await canvas.picture("look-up");
  await canvas.select("Key of input", "input: TrackId");
  await expect(canvas.cells(1).nth(3)).toHaveText("Jazz");
  await canvas.button("Keep every key").click();
  await expect(canvas.cells(2).nth(1)).toHaveText("Rock");
  await expect(canvas.cells(2).first()).toHaveText("2");
  await expect(canvas.page.getByRole("dialog")).toContainText("2 rows");
});
