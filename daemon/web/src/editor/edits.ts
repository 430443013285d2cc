// The edits that the canvas's commands stand for.
import type { XYPosition } from "@xyflow/react";
import type { Edit } from "../api/shapes";
import { positionValue } from "../canvas/layout";
import { get, isTable, type Table } from "../toml/value";
import { type Draft, setOrDelete } from "./draft";
import { isThere, type Picked, positionOf } from "./selection";

export function moveNodes(draft: Draft, positions: Iterable<[string, XYPosition]>): Edit[] {
  return [...positions].map(([id, position]) => {
    const path = ["nodes", id, "position"];
    return setOrDelete(path, positionValue(position, isTable(get(draft.document, path))));
  });
}

export function addNode(id: string, settings: Table, position: XYPosition, from?: string): Edit[] {
  const added = setOrDelete(["nodes", id], new Map(settings).set("position", positionValue(position, false)));
  return from ? [added, { op: "addWire", node: id, from }] : [added];
}

/** The last wires go first, so that the positions of the others hold. */
export function remove(draft: Draft, all: Picked[]): Edit[] {
  return all
    .filter((picked) => isThere(draft, picked))
    .map((picked) => ({ node: picked.node, wire: positionOf(draft, picked) }))
    .sort((a, b) => b.wire - a.wire)
    .map(({ node, wire }) => (wire < 0 ? { op: "removeNode", node } : { op: "removeWire", node, wire }));
}

export function moveWire(draft: Draft, picked: Picked, by: number): Edit[] {
  const wire = positionOf(draft, picked);
  return wire >= 0 && draft.nodes.get(picked.node)?.wires[wire + by]
    ? [{ op: "moveWire", node: picked.node, wire, to: wire + by }]
    : [];
}
