import { call, hasStatus, messageOf, workflowPath } from "../api/client";
import type { Edit, Leftover, SavedFile } from "../api/shapes";
import { merge } from "../text/merge";
import { type Draft, readDraft } from "./draft";

/** A text that Undo or Redo leads to. */
interface Step {
  text: string;
  overrules: boolean;
}

interface FileState {
  draft: Draft;
  /** The file as it was last seen on disk. One that has been deleted there has no version. */
  saved: SavedFile;
  /** Whether the draft goes against a change on disk, so that it is saved only when the user has said so. */
  overrules: boolean;
  past: Step[];
  future: Step[];
  /** What was typed, or left in a dialog, and is not in the draft yet. It waits here for as long as the daemon is away. */
  unsent?: { text?: string; edits?: Edit[] };
  /** What may still name a handle that was renamed. */
  leftovers?: Leftover[];
  news?: string;
  error?: string;
}

const mostUndoSteps = 200;
/** Another editor may empty a file, or take it away, for a moment as it saves. */
const settleMs = 150;

/**
 * A workflow's file while it is being edited. Changes take their turn, so each sees the result of the last. A change on
 * disk is merged into the draft and into every step to undo, so that Undo takes back only the user's own.
 */
export class OpenFile {
  /** Whether a dialog is open on the draft, which must then stay as it is. */
  held = false;
  private listeners = new Set<() => void>();
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly name: string,
    private state: FileState,
  ) {}

  static async open(name: string) {
    const saved = await call<SavedFile>("GET", workflowPath(name, "/file"));
    return new OpenFile(name, {
      draft: await readDraft(name, saved.text),
      saved,
      overrules: false,
      past: [],
      future: [],
    });
  }

  current = () => this.state;

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  get text() {
    return this.state.unsent?.text ?? this.state.draft.text;
  }

  get isDirty() {
    return this.text !== this.state.saved.text || this.state.unsent?.edits !== undefined;
  }

  get isDeleted() {
    return !this.state.saved.version;
  }

  get hasConflict() {
    return this.isDeleted || (this.state.overrules && this.isDirty);
  }

  private update(change: Partial<FileState>) {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }

  /** Resolves to whether the task worked. If not, the state has the error, as `explain` words it. */
  private inTurn(task: () => unknown, explain: (message: string) => string | undefined = String): Promise<boolean> {
    const done = this.turn
      .then(() => this.sendUnsent())
      .then(task)
      .then(
        () => true,
        (error) => {
          this.update({ error: explain(messageOf(error)) });
          return false;
        },
      );
    this.turn = done;
    return done;
  }

  private async sendUnsent() {
    const { unsent } = this.state;
    if (!unsent) return;
    // More may have been typed meanwhile, but no edit is made twice.
    const rest = () => {
      const { text, edits } = this.state.unsent ?? {};
      return { text, edits: edits?.length === unsent.edits?.length ? undefined : edits?.slice(unsent.edits?.length) };
    };
    const draft = await readDraft(this.name, this.text, unsent.edits).catch((error) => {
      if (hasStatus(error, 422)) this.update({ unsent: rest() });
      throw error;
    });
    this.advance(draft);
    this.update({ unsent: this.state.unsent === unsent ? undefined : rest() });
  }

  private get step(): Step {
    return { text: this.state.draft.text, overrules: this.state.overrules };
  }

  private advance(draft: Draft) {
    const { step } = this;
    const steps = draft.text !== step.text && { past: [...this.state.past, step].slice(-mostUndoSteps), future: [] };
    const leftovers = draft.leftovers.length > 0 ? draft.leftovers : this.state.leftovers;
    this.update({ draft, ...steps, leftovers, error: undefined });
  }

  /** Edits that count positions are best given as a function, which sees the draft that they are made to. */
  edit = (edits: Edit[] | ((draft: Draft) => Edit[])) =>
    this.inTurn(async () => {
      const { draft } = this.state;
      this.advance(await readDraft(this.name, draft.text, typeof edits === "function" ? edits(draft) : edits));
    });

  /** Keeps a change at once. It reaches the draft before whatever is done next. */
  keep({ text = this.state.unsent?.text, edits = [] }: NonNullable<FileState["unsent"]>) {
    const all = [...(this.state.unsent?.edits ?? []), ...edits];
    this.update({ unsent: { text, edits: all.length > 0 ? all : undefined } });
  }

  send = () =>
    this.inTurn(
      () => {},
      // A save that has just failed for the same reason says more.
      (message) => (this.state.error?.endsWith(message) ? this.state.error : message),
    );

  fail = (error: string) => this.update({ error });

  dismiss = (notice: "error" | "news" | "leftovers") => this.update({ [notice]: undefined });

  undo = () =>
    this.inTurn(async () => {
      const { past, future } = this.state;
      await this.goTo(past.at(-1), { past: past.slice(0, -1), future: [this.step, ...future] });
    });

  redo = () =>
    this.inTurn(async () => {
      const { past, future } = this.state;
      await this.goTo(future[0], { past: [...past, this.step], future: future.slice(1) });
    });

  private async goTo(step: Step | undefined, steps: Pick<FileState, "past" | "future">) {
    if (!step) return;
    const draft = await readDraft(this.name, step.text);
    this.update({ draft, overrules: step.overrules, ...steps, leftovers: undefined, error: undefined });
  }

  save = () =>
    this.inTurn(
      async () => {
        await this.takeUpDisk(true);
        if (this.hasConflict) throw new Error(`${this.name}.toml has changed on disk. Choose what to keep.`);
        if (this.isDirty) await this.write();
      },
      (message) => `Not saved: ${message}`,
    );

  /** Ends a conflict in the draft's favour. */
  overrule = () =>
    this.inTurn(
      () => this.write(),
      (message) => `Not saved: ${message}`,
    );

  /** Ends a conflict in the disk's favour. Undo still leads back to the draft. */
  takeDisk = () =>
    this.inTurn(async () => {
      this.advance(await readDraft(this.name, this.state.saved.text));
      this.update({ overrules: false });
    });

  private async write() {
    const file = { text: this.state.draft.text, version: this.state.saved.version };
    const saved = await call<SavedFile>("PUT", workflowPath(this.name, "/file"), file);
    this.update({ saved, overrules: false, error: undefined });
  }

  /** Looks for a change on disk, and is silent if it cannot. */
  compareWithDisk = () =>
    this.inTurn(
      () => this.takeUpDisk(false),
      () => this.state.error,
    );

  private readDisk() {
    return call<SavedFile>("GET", workflowPath(this.name, "/file")).catch((error) => {
      if (hasStatus(error, 404)) return { text: this.state.saved.text, version: "" };
      throw error;
    });
  }

  private async takeUpDisk(evenIfHeld: boolean) {
    const { saved, past, future } = this.state;
    const disk = await this.readDisk();
    if (disk.version === saved.version) return;
    await new Promise((resolve) => setTimeout(resolve, settleMs));
    if ((await this.readDisk()).version !== disk.version) return;
    const rebased = ({ text, overrules }: Step): Step => {
      const merged = merge(saved.text, text, disk.text);
      return { text: merged.text, overrules: (overrules || merged.clashes) && merged.text !== disk.text };
    };
    let step = rebased(this.step);
    let draft = await readDraft(this.name, step.text);
    // Changes to different lines may still not fit, as when both add the same key.
    if (!draft.document && this.state.draft.document && step.text !== disk.text)
      [step, draft] = [{ ...this.step, overrules: true }, this.state.draft];
    if (this.state.unsent || (this.held && !evenIfHeld)) return;
    const isMerged = this.isDirty && !step.overrules && disk.text !== saved.text;
    const differs = (one: Step, other = step) => one.text !== other.text;
    this.update({
      ...{ draft, saved: disk, overrules: step.overrules },
      past: past.map(rebased).filter((one, i, all) => differs(one, all[i + 1])),
      future: future.map(rebased).filter((one, i, all) => differs(one, all[i - 1])),
      news: isMerged
        ? `${this.name}.toml changed on disk in other lines than yours. The draft now has both changes.`
        : undefined,
    });
  }
}
