import { call, hasStatus, messageOf, workflowPath } from "../api/client";
import type { Edit, SavedFile } from "../api/shapes";
import { type Draft, readDraft } from "./draft";

interface FileState {
  draft: Draft;
  saved: SavedFile;
  past: Draft[];
  future: Draft[];
  /** What is on disk, once that is no longer what the draft was made from. A deleted file has no version. */
  conflict?: SavedFile;
  error?: string;
}

const mostUndoSteps = 200;

/** A workflow's file while it is being edited. Changes take their turn, so each sees the result of the last. */
export class OpenFile {
  /** Whether a dialog or the text editor has changes that the draft does not have yet. */
  held = false;
  private listeners = new Set<() => void>();
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly name: string,
    private state: FileState,
  ) {}

  static async open(name: string) {
    const saved = await call<SavedFile>("GET", workflowPath(name, "/file"));
    return new OpenFile(name, { draft: await readDraft(name, saved.text), saved, past: [], future: [] });
  }

  current = () => this.state;

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  get isDirty() {
    return this.state.draft.text !== this.state.saved.text;
  }

  private update(change: Partial<FileState>) {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }

  /** Resolves to whether the task worked. If not, the state has the error. */
  private inTurn(task: () => Promise<void> | void): Promise<boolean> {
    const done = this.turn.then(task).then(
      () => true,
      (error) => {
        this.update({ error: messageOf(error) });
        return false;
      },
    );
    this.turn = done;
    return done;
  }

  private advance(draft: Draft) {
    const { draft: last, past } = this.state;
    if (draft.text === last.text) this.update({ draft, error: undefined });
    else this.update({ draft, past: [...past, last].slice(-mostUndoSteps), future: [], error: undefined });
  }

  edit = (edits: Edit[]) =>
    this.inTurn(async () => this.advance(await readDraft(this.name, this.state.draft.text, edits)));

  retype = (text: string) => this.inTurn(async () => this.advance(await readDraft(this.name, text)));

  dismissError = () => this.update({ error: undefined });

  undo = () =>
    this.inTurn(() => {
      const { draft, past, future } = this.state;
      if (past.length) this.update({ draft: past.at(-1), past: past.slice(0, -1), future: [draft, ...future] });
    });

  redo = () =>
    this.inTurn(() => {
      const { draft, past, future } = this.state;
      if (future.length) this.update({ draft: future[0], past: [...past, draft], future: future.slice(1) });
    });

  save = () =>
    this.inTurn(async () => {
      if (!this.isDirty) return;
      const file = { text: this.state.draft.text, version: this.state.saved.version };
      try {
        const saved = await call<SavedFile>("PUT", workflowPath(this.name, "/file"), file);
        this.update({ saved, conflict: undefined, error: undefined });
      } catch (error) {
        if (hasStatus(error, 409)) this.update({ conflict: await this.readDisk() });
        throw new Error(`Not saved: ${messageOf(error)}`);
      }
    });

  private readDisk() {
    return call<SavedFile>("GET", workflowPath(this.name, "/file")).catch((error) => {
      if (hasStatus(error, 404)) return { text: "", version: "" };
      throw error;
    });
  }

  /** Takes up a change on disk if nothing here would be lost by it, and otherwise shows the conflict. */
  compareWithDisk = () =>
    this.inTurn(async () => {
      const disk = await this.readDisk().catch(() => undefined); // saving looks again
      const conflict = disk?.version === this.state.saved.version ? undefined : disk;
      if (!disk || conflict?.version === this.state.conflict?.version) return;
      const draft = conflict && (await readDraft(this.name, conflict.text));
      if (!draft || this.isDirty || this.held || !disk.version) this.update({ conflict });
      else this.update({ draft, saved: disk, past: [], future: [], conflict: undefined });
    });

  /** Ends a conflict in the disk's favour. Undo still leads back to the draft. */
  takeDisk = () =>
    this.inTurn(async () => {
      const saved = await this.readDisk();
      if (saved.version) this.advance(await readDraft(this.name, saved.text));
      this.update({ saved, conflict: undefined, error: undefined });
    });
}
