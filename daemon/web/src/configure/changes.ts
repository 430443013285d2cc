// What a dialog has changed, as a list of steps. The daemon is told the steps and not their result, so that it knows
// which item of the file each one is about, and can keep that item's comments with it.
import type { Edit } from "../api/shapes";
import { setOrDelete } from "../editor/draft";
import { type Path, put, startsWith, type Value } from "../toml/value";

export type Change = { op: "set"; path: Path; value?: Value } | Extract<Edit, { op: "setForm" }>;

export const toEdit = (change: Change): Edit => (change.op === "set" ? setOrDelete(change.path, change.value) : change);

/** A form's statement is written by the daemon, so it changes nothing here. */
export function applied(document: Value | undefined, change: Change): Value | undefined {
  return change.op === "set" ? put(document, change.path, change.value) : document;
}

/** A value that is set again takes the place of the earlier step. So one that is cleared and retyped never leaves the file. */
export function recorded(changes: readonly Change[], change: Change): Change[] {
  const kept = [...changes];
  for (let i = kept.length - 1; i >= 0; i--) {
    const { path } = kept[i] as Change;
    if (startsWith(path, change.path) && path.length === change.path.length) return kept.with(i, change);
    if (startsWith(path, change.path)) kept.splice(i, 1);
    else if (startsWith(change.path, path)) break;
  }
  return [...kept, change];
}
