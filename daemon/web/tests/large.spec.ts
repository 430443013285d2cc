import { expect, test } from "./canvas";

/** With MEASURE set, prints how long a step takes and how its frames went. Nothing is asserted of time. */
async function measured(page, name: string, step: () => Promise<unknown>) {
  if (!process.env.MEASURE) return void (await step());
  await page.evaluate(() => {
    const frames = [];
    Object.assign(window, { frameTimes: frames });
    requestAnimationFrame(function note(time) {
      frames.push(time);
      if (window.frameTimes === frames) requestAnimationFrame(note);
    });
  });
  const started = Date.now();
  await step();
  const took = Date.now() - started;
  const times: number[] = await page.evaluate(() => window.frameTimes);
  const gaps = times.slice(1).map((time, i) => Math.round(time - times[i]));
  gaps.sort((a, b) => a - b);
  console.log(
    `${name}: ${took} ms; frames: median ${gaps[gaps.length >> 1]} ms, 95% under ${gaps[Math.floor(gaps.length * 0.95)]} ms`,
  );
}

test("200 nodes are drawn, moved and laid out", async ({ canvas, page }) => {
  const nodes = Array.from({ length: 200 }, (_, i) =>
    i < 20
      ? `[nodes.n${i}]\ntype = "static-data"\nrows = [{ n = ${i} }]\n`
      : `[nodes.n${i}]\ntype = "formula"\nfrom = "n${i - 20}"\nformula = 'setProp("n", n + 1)'\n`,
  );
  await canvas.open("wide", { "wide.toml": nodes.join("\n") });
  await expect(page.locator(".react-flow__edge")).toHaveCount(180);
  await canvas.picture("large");
  const box = await canvas.node("n105").boundingBox();
  for (const [name, x, y] of [
    ["drag a node", box.x + box.width / 2, box.y + box.height / 2],
    ["pan", 30, 80],
  ] as const) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await measured(page, name, () => page.mouse.move(x + 60, y + 20, { steps: 60 }));
    await page.mouse.up();
  }
  await canvas.save();
  await measured(page, "lay out and save", async () => {
    await canvas.button("Lay out automatically").click();
    await canvas.save();
  });
  expect(canvas.daemon.read("wide.toml").match(/^position = /gm)).toHaveLength(200);
  await canvas.node("n199").click();
  await expect(canvas.cells(1)).toHaveText(["28"]);
});

test("a million rows scroll, and only those in view are drawn", async ({ canvas, page }) => {
  const rows = Array.from({ length: 1_000_000 }, (_, i) => `${i + 1},name ${i % 1000},${i % 97}.50\n`);
  await canvas.open("long", {
    "long.toml": 'nodes.rows = { type = "load-file", path = "rows.csv" }',
    "rows.csv": `id,name,price\n${rows.join("")}`,
  });
  await measured(page, "first rows", async () => {
    await canvas.node("rows").click();
    await expect(canvas.cells(1)).toHaveText(["1", "name 0", "0.50"]);
  });
  const grid = page.getByRole("grid");
  await expect(grid.getByRole("columnheader", { name: "name" })).toHaveAttribute("title", /1000 distinct/);
  await grid.hover();
  await measured(page, "scroll", async () => {
    for (let i = 0; i < 60; i++) await page.mouse.wheel(0, 120);
  });
  await measured(page, "jump to the end", async () => {
    await grid.press("ControlOrMeta+End");
    await expect(canvas.cells(1_000_000)).toHaveText(["1000000", "name 999", "26.50"]);
  });
  await expect(canvas.cells(1_000_000).first()).toBeInViewport({ ratio: 0.9 });
  expect(await grid.getByRole("row").count()).toBeLessThan(30);
  await grid.press("Enter");
  await expect(page.getByRole("region", { name: "Why" })).toContainText("line 1000001 of rows.csv");
  await canvas.picture("million");
});
