import { call, send, workflowPath } from "../api/client";
import type { Page, Row, Story } from "../api/shapes";

/** Which run the rows are from: one made now from a draft, or a past one that was audited. */
type Subject = { text: string; params: Record<string, string> } | { run: string };

const pageRows = 200;
const mostPages = 40;

/** A node's rows, which the daemon keeps so that any page of them comes at once. */
export class Snapshot {
  private pages = new Map<number, Row[]>();

  private constructor(
    private workflow: string,
    private node: string,
    readonly first: Page,
  ) {
    this.pages.set(0, first.rows);
  }

  static async take(workflow: string, node: string, subject: Subject, signal: AbortSignal) {
    const body = { ...subject, node, limit: pageRows, keep: true };
    return new Snapshot(workflow, node, await call<Page>("POST", workflowPath(workflow, "/rows"), body, signal));
  }

  private ask(question: string, body: object, signal?: AbortSignal) {
    return send(
      "POST",
      workflowPath(this.workflow, question),
      { ...body, node: this.node, snapshot: this.first.snapshot },
      signal,
    );
  }

  /** Makes room for other tabs' rows. If this fails, the daemon drops them once they have gone unused. */
  drop = () => {
    send("DELETE", workflowPath(this.workflow, `/snapshots/${this.first.snapshot}`)).catch(() => {});
  };

  row = (index: number) => this.pages.get(Math.floor(index / pageRows))?.[index % pageRows];

  /** Fetches the page that has a row. */
  async load(index: number) {
    const page = Math.floor(index / pageRows);
    const { rows }: Page = await (await this.ask("/rows", { offset: page * pageRows, limit: pageRows })).json();
    const [oldest] = this.pages.keys();
    if (this.pages.size >= mostPages && oldest !== undefined) this.pages.delete(oldest);
    this.pages.set(page, rows);
  }

  async profile(signal: AbortSignal): Promise<Page> {
    return (await this.ask("/preview", { limit: 1 }, signal)).json();
  }

  /** Each number in it is {digits}, since reading it as a number would round it. */
  async why(row: number, column: string, more?: string, signal?: AbortSignal): Promise<Story> {
    const text = await (await this.ask("/why", { row: row + 1, column, more }, signal)).text();
    const textsAndNumbers = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
    return JSON.parse(
      text.replace(textsAndNumbers, (found) => (found.startsWith('"') ? found : `{"digits":"${found}"}`)),
    );
  }
}
