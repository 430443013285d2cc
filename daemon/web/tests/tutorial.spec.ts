import { readFileSync } from "node:fs";
import { expect, test } from "./canvas";

const tutorial = readFileSync(new URL("../../../docs/tutorial.md", import.meta.url), "utf8");

/** The files of the first step, before the page rewrites the workflow. */
const files = Object.fromEntries(
  [...tutorial.matchAll(/^```\w+ file=workflows\/(\S+)\n(.*?)^```$/gms)]
    .slice(0, 3)
    .map(([, name, text]) => [name, text]),
);

test("the tutorial's steps in the browser give the report that its text shows", async ({ canvas, page }) => {
  await canvas.open("report", files);
  await canvas.node("sales").click();
  await expect(canvas.cells(3)).toHaveText(["2026-03-14", "Bonn", "toaster", "1031.00"]);

  await canvas.add("join");
  await canvas.drag(canvas.port("shops", "out"), canvas.node("join"));
  await expect(canvas.wire("right", "join")).toBeVisible();
  await canvas.configure("join");
  await canvas.input("left key 1").fill("Shop");
  await canvas.input("right key 1").fill("code");
  await canvas.button(/^More:/).click();
  await canvas.select("Must match", "left");
  await canvas.done();
  await canvas.button("Use this key").click();
  await expect(page.getByText("matched 4 of 4 left")).toBeVisible();

  await canvas.add("summarize");
  await canvas.button("Add a key").click();
  await canvas.select("Column of key 1", "region");
  await canvas.select("Kind of total 1", "Sum of");
  await canvas.select("Column of total 1", "Amount");
  await canvas.input("Name of total 1").fill("sales");
  await canvas.done();
  await canvas.add("write-file");
  await canvas.input("Path").fill("report.csv");
  await canvas.done();
  await canvas.button("Save and run").click();
  await expect(canvas.runStatus()).toHaveText("succeeded");
  expect(canvas.daemon.read("report.csv")).toBe(/cat workflows\/report.csv\n([^`]*)/.exec(tutorial)[1]);

  await canvas.choose("Data");
  await canvas.cells(1).nth(1).click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText(/1031\.00.*line 6 of sales\.csv/s);
  await canvas.picture("tutorial-why");

  canvas.daemon.write({ "sales.csv": files["sales.csv"].replace("Amount", "Gross") });
  await canvas.button("Run").click();
  await expect(canvas.runStatus()).toHaveText("failed");
  await expect(canvas.button(/Accept/)).toBeVisible();
  await canvas.picture("tutorial-failed");

  await canvas.deselect();
  await canvas.button("Workflow settings").click();
  await canvas.button("Add Schedule").click();
  await canvas.input("Cron").fill("0 7 * * *");
  await canvas.done();
  await canvas.save();
  await expect.poll(() => canvas.daemon.weft("status")).toContain("07:00");
});
