// What a dialog has changed, as a list of steps. The daemon is told the steps and not their result, so that it knows
// which item of the file each one is about, and can keep that item's comments with it.
import type { Edit } from "../api/shapes";
import { setOrDelete } from "../editor/draft";
import { encode, get, listOf, type Path, put, renameKey, startsWith, tableOf, type Value } from "../toml/value";

export type Change =
  | { op: "set"; path: Path; value?: Value }
  | { op: "insert"; path: Path; to: number; value: Value }
  // Here, delete is only for an item of a list.
  | Extract<Edit, { op: "setForm" | "delete" | "move" | "renameKey" }>;

export function toEdit(change: Change): Edit {
  if (change.op === "set") return setOrDelete(change.path, change.value);
  return change.op === "insert" ? { ...change, value: encode(change.value) } : change;
}

/** The list or table whose members a change rearranges, if it is such a one. */
function rearranged({ op, path }: Change) {
  return op === "set" || op === "setForm" ? undefined : op === "insert" ? path : path.slice(0, -1);
}

export function applied(document: Value | undefined, change: Change): Value | undefined {
  const at = rearranged(change) ?? [];
  const [holder, last = ""] = [get(document, at), change.path.at(-1)];
  switch (change.op) {
    case "set":
      return put(document, change.path, change.value);
    case "setForm":
      return document; // its statement is written by the daemon
    case "delete":
      return put(document, change.path, undefined);
    case "insert":
      return put(document, at, listOf(holder).toSpliced(change.to, 0, change.value));
    case "move":
      return put(
        document,
        at,
        listOf(holder)
          .toSpliced(Number(last), 1)
          .toSpliced(change.to, 0, get(holder, [last]) ?? ""),
      );
    case "renameKey":
      return put(document, at, renameKey(tableOf(holder), last, change.name));
  }
}

/** A value that is set again takes the place of the earlier step. So one that is cleared and retyped never leaves the file. */
export function recorded(changes: readonly Change[], change: Change): Change[] {
  const kept = [...changes];
  for (let i = kept.length - 1; i >= 0 && !rearranged(change); i--) {
    const earlier = kept[i] as Change;
    const path = rearranged(earlier) ?? earlier.path;
    const [isWithin, isAround] = [startsWith(path, change.path), startsWith(change.path, path)];
    if (!isWithin && !isAround) continue;
    if (rearranged(earlier) || !isWithin) break;
    if (isAround) return kept.with(i, change);
    kept.splice(i, 1);
  }
  return [...kept, change];
}
