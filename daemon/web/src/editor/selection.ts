// What is selected is a set of keys, which are also React Flow's ids. It puts those in CSS selectors, so they are escaped.
import type { Draft } from "./draft";

export interface Picked {
  node: string;
  /** The key of a wire into that node. */
  wire?: string;
}

export const keyOf = ({ node, wire }: Picked) =>
  (wire === undefined ? [node] : [node, wire]).map(encodeURIComponent).join("/");

export function fromKey(key: string): Picked {
  const [node = "", wire] = key.split("/").map(decodeURIComponent);
  return { node, wire };
}

/** Returns -1 for a wire that is not there. */
export const positionOf = (draft: Draft, { node, wire }: Picked) =>
  draft.nodes.get(node)?.wires.findIndex(({ key }) => key === wire) ?? -1;

export const wireOf = (draft: Draft, picked: Picked) => draft.nodes.get(picked.node)?.wires[positionOf(draft, picked)];

export const isThere = (draft: Draft, picked: Picked) =>
  picked.wire === undefined ? draft.nodes.has(picked.node) : positionOf(draft, picked) >= 0;
