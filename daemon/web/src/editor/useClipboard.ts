import { useEffect, useEffectEvent } from "react";
import type { Edit } from "../api/shapes";
import { type Positions, positionValue, shiftToFree } from "../canvas/layout";
import { decode, type Encoded, encode, freeName, tableOf } from "../toml/value";
import { type Draft, readDraft, setOrDelete } from "./draft";
import type { OpenFile } from "./OpenFile";

/** Nodes on the clipboard. Their feeders come along in outline, since a wire's handle depends on those. */
export interface Clip {
  weftNodes: { id: string; settings: Encoded; x: number; y: number }[];
  feeders: { id: string; settings: Encoded }[];
}

export function clipOf(draft: Draft, ids: string[], positions: Positions): Clip {
  const nodes = ids.flatMap((id) => draft.nodes.get(id) ?? []);
  const feeders = [...draft.nodes.values()].filter(
    ({ id }) => !ids.includes(id) && nodes.some(({ wires }) => wires.some(({ from }) => from === id)),
  );
  return {
    weftNodes: nodes.map(({ id, settings }) => ({ id, settings: encode(settings), x: 0, y: 0, ...positions.get(id) })),
    feeders: feeders.map(({ id, settings }) => ({
      id,
      settings: encode(new Map([...settings].filter(([key]) => key === "type" || key === "title"))),
    })),
  };
}

/**
 * Adds the nodes under free ids, and resolves to those. They are renamed in a text of their own first, where the daemon
 * keeps their handles as they were. A wire from a node that was not copied stays if the file has such a node.
 */
export async function paste(file: OpenFile, { weftNodes, feeders }: Clip, positions: Positions) {
  const { nodes } = file.current().draft;
  const all = [...feeders, ...weftNodes];
  const ids: string[] = [];
  for (const { id } of weftNodes)
    ids.push(
      freeName(
        id,
        (free) => nodes.has(free) || ids.includes(free) || (free !== id && all.some((node) => node.id === free)),
      ),
    );
  const apart = await readDraft(file.name, "", [
    ...all.map(({ id, settings }) => setOrDelete(["nodes", id], decode(settings))),
    ...feeders.filter(({ id }) => !nodes.has(id)).map(({ id }): Edit => ({ op: "removeNode", node: id })),
    ...weftNodes.map(({ id }, i): Edit => ({ op: "renameNode", node: id, name: ids[i] ?? id })),
  ]);
  const down = shiftToFree(positions, weftNodes);
  const added = weftNodes.map(({ x, y }, i) => {
    const settings = new Map(tableOf(apart.nodes.get(ids[i] ?? "")?.settings));
    return setOrDelete(["nodes", ids[i] ?? ""], settings.set("position", positionValue({ x, y: y + down }, false)));
  });
  return (await file.edit(added)) ? ids : [];
}

function readClip(text: string): Clip | undefined {
  try {
    const clip = JSON.parse(text);
    return Array.isArray(clip.weftNodes) && Array.isArray(clip.feeders) ? clip : undefined;
  } catch {
    return undefined;
  }
}

/** Copies, cuts and pastes nodes, unless the user is at some text. */
export function useClipboard(copy: () => Clip, remove: () => void, add: (clip: Clip) => void) {
  const handle = useEffectEvent((event: ClipboardEvent) => {
    const isAtText = document.activeElement?.closest("input:not([type=radio]), textarea, .cm-editor, .drawer");
    if (isAtText || document.querySelector("dialog[open]")) return;
    if (event.type === "paste") {
      const clip = readClip(event.clipboardData?.getData("text/plain") ?? "");
      return clip && add(clip);
    }
    const clip = copy();
    if (clip.weftNodes.length === 0 || getSelection()?.toString()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", JSON.stringify(clip));
    if (event.type === "cut") remove();
  });
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ["copy", "cut", "paste"] as const)
      document.addEventListener(type, (event) => handle(event), stop);
    return () => stop.abort();
  }, []);
}
