import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Daemon } from "./daemon";

/** What a user does in the editor. */
export class Canvas {
  constructor(
    public page: Page,
    public daemon: Daemon,
    public browserName: string,
  ) {}

  button = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true });
  input = (name: string) => this.page.getByRole("textbox", { name, exact: true });
  choose = (name: string | RegExp) => this.page.getByRole("radio", { name, exact: true }).check();
  select = (name: string, label: string) =>
    this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  node = (id: string) => this.page.getByLabel(`Node ${id}`, { exact: true });
  wire = (handle: string, to: string) =>
    this.page.getByLabel(new RegExp(`^Wire ${handle} from .* to ${to}$`)).locator(".wire-label");
  port = (id: string, port: string) => this.node(id).locator(`[data-handleid="${port}"]`);
  cells = (row: number) => this.page.locator(`[role=row][aria-rowindex="${row + 1}"]`).getByRole("gridcell");
  row = (workflow: string) => this.page.getByRole("listitem", { name: workflow, exact: true });
  fileStatus = () => this.page.getByLabel("File status");
  runStatus = () => this.page.getByLabel("Run status");

  async home(files: Record<string, string>) {
    this.daemon.write(files);
    await this.daemon.start();
    await this.page.goto(this.daemon.link);
  }

  async open(name: string, files: Record<string, string>) {
    await this.home(files);
    await this.enter(name);
  }

  async enter(name: string) {
    await this.row(name).getByRole("link").first().click();
    await expect(this.fileStatus()).toBeVisible();
  }

  async menu(workflow: string, item: string) {
    await this.button(`More for ${workflow}`).click();
    await this.page.locator(".menu").getByText(item).click();
  }

  /** Resolves to the question, once the browser has asked it. */
  async answer(yes: boolean) {
    const dialog = await this.page.waitForEvent("dialog");
    await (yes ? dialog.accept() : dialog.dismiss());
    return dialog.message();
  }

  async create(name: string) {
    await this.daemon.start();
    await this.page.goto(this.daemon.link);
    await this.button("Start from an empty canvas").click();
    await this.input("Name").fill(name);
    await this.button("Create").click();
    await expect(this.button(/Add the first node/)).toBeVisible();
  }

  async pickType(search: string) {
    await this.page.getByRole("combobox", { name: "Search node types" }).fill(search);
    await this.page.keyboard.press("Enter");
  }

  async add(search: string) {
    await this.button("Add node").click();
    await this.pickType(search);
  }

  /** Over BiDi, Playwright's two clicks never count as a double one. */
  async configure(id: string) {
    await this.node(id).dblclick();
    if (this.browserName === "firefox") await this.node(id).dispatchEvent("dblclick");
  }

  async done(id?: string) {
    if (id) await this.input("Node id").fill(id);
    await this.button("Done").click();
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    await from.hover();
    await this.page.mouse.down();
    const box = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
    await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 5 });
    await this.page.mouse.up();
  }

  /** Chromium would copy the highlighting of the text that is typed over into a style, which the page's policy forbids. */
  async retype(name: string, code: string) {
    await this.input(name).press("ControlOrMeta+a");
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.insertText(code);
  }

  async deselect() {
    await this.page.locator(".react-flow__pane").click({ position: { x: 8, y: 8 } });
  }

  async paste(into: Locator, text: string) {
    // Firefox cannot be told to let a page write to the clipboard.
    await into.focus();
    await into.evaluate((target, text) => {
      const event = new Event("paste", { bubbles: true, cancelable: true });
      target.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => text } }));
    }, text);
  }

  async save() {
    await expect(this.fileStatus()).toHaveText("Unsaved");
    await this.button("Save").click();
    await expect(this.fileStatus()).toHaveText("Saved");
  }

  /** Takes a picture if SCREENSHOTS names a folder. */
  async picture(name: string) {
    if (!process.env.SCREENSHOTS) return;
    await this.page.waitForTimeout(400);
    await this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  }
}

/** Over BiDi, Playwright fills an input by setting its value, which React does not take for a change. */
function insertTextAsUsersDo() {
  const insert = (text: string) => void document.execCommand("insertText", false, text);
  Object.defineProperty(window, "__pw_bidiInsertText", { get: () => insert, set() {} });
}

/** Every test also fails if the page throws, breaks its security policy, or asks another site for anything. */
export const test = base.extend<{ canvas: Canvas }>({
  canvas: async ({ page, browserName }, use) => {
    if (browserName === "firefox") await page.addInitScript(insertTextAsUsersDo);
    const daemon = new Daemon();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    page.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(daemon.link).origin || faults.push(request.url()),
    );
    await use(new Canvas(page, daemon, browserName));
    await daemon.close();
    expect(faults).toEqual([]);
  },
});

export { expect };
