import { call, send, workflowPath } from "../api/client";
import type { Destination, Fates, Page, Row, Story, View } from "../api/shapes";

/** Which run the rows are from: one made now from a draft, or a past one that was audited. */
type Subject = { text: string; params: Record<string, string> } | { run: string };

const pageRows = 200;
const mostPages = 40;

/** A view of a node's rows, which the daemon keeps so that any page of them comes at once. */
export class Snapshot {
  private pages = new Map<number, Row[]>();

  private constructor(
    private workflow: string,
    private node: string,
    private subject: Subject,
    readonly first: Page,
    readonly view: View = {},
  ) {
    this.pages.set(0, first.rows);
  }

  static async take(workflow: string, node: string, subject: Subject, signal: AbortSignal, view: View = {}) {
    const body = { ...subject, ...view, node, limit: pageRows, keep: true };
    const first = await call<Page>("POST", workflowPath(workflow, "/rows"), body, signal);
    return new Snapshot(workflow, node, subject, first, view);
  }

  private ask(question: string, body: object, signal?: AbortSignal) {
    const whole = { node: this.node, snapshot: this.first.snapshot, ...body };
    return send("POST", workflowPath(this.workflow, question), whole, signal);
  }

  /** The node that has the rows, which for one side of a join is that input. */
  get owner() {
    return this.first.of ?? this.node;
  }

  async page(options: View & { offset?: number; limit: number; whole?: boolean }, signal?: AbortSignal): Promise<Page> {
    return (await this.ask("/rows", { ...options, side: options.side ?? this.view.side }, signal)).json();
  }

  /** The same run's rows, picked and ordered otherwise. */
  async seenAs(view: View, signal: AbortSignal) {
    const first = await this.page({ ...view, limit: pageRows }, signal);
    return new Snapshot(this.workflow, this.node, this.subject, first, { ...view, side: view.side ?? this.view.side });
  }

  /** Makes room for other tabs' rows. If this fails, the daemon drops them once they have gone unused. */
  drop = () => {
    send("DELETE", workflowPath(this.workflow, `/snapshots/${this.first.snapshot}`)).catch(() => {});
  };

  row = (index: number) => this.pages.get(Math.floor(index / pageRows))?.[index % pageRows];

  /** Fetches the page that has a row. */
  async load(index: number) {
    const page = Math.floor(index / pageRows);
    const { rows } = await this.page({ ...this.view, offset: page * pageRows, limit: pageRows });
    const [oldest] = this.pages.keys();
    if (this.pages.size >= mostPages && oldest !== undefined) this.pages.delete(oldest);
    this.pages.set(page, rows);
  }

  /** A row by its number in the table, with no text cut. */
  async whole(number: number, signal: AbortSignal) {
    return (await this.page({ offset: number - 1, limit: 1, whole: true }, signal)).rows[0];
  }

  async profile(signal: AbortSignal): Promise<Page> {
    return (await this.ask("/preview", { limit: 1, side: this.view.side }, signal)).json();
  }

  /** Each number in it is {digits}, since reading it as a number would round it. */
  async why(row: number, column: string, more?: string, signal?: AbortSignal): Promise<Story> {
    const text = await (await this.ask("/why", { node: this.owner, row, column, more }, signal)).text();
    const textsAndNumbers = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
    return JSON.parse(
      text.replace(textsAndNumbers, (found) => (found.startsWith('"') ? found : `{"digits":"${found}"}`)),
    );
  }

  async lost(where: string): Promise<Fates> {
    return (await this.ask("/lost", { where })).json();
  }

  /** A preview has run only as far as its node, so the whole workflow is previewed for this. */
  async onward(row: number): Promise<Destination[]> {
    const subject = "run" in this.subject ? {} : { ...this.subject, snapshot: undefined };
    return (await this.ask("/onward", { ...subject, node: this.owner, row })).json();
  }
}
