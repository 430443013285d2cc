// The edits that the canvas's commands stand for.
import type { XYPosition } from "@xyflow/react";
import type { Edit } from "../api/shapes";
import { positionValue } from "../canvas/layout";
import { get, isTable, type Table } from "../toml/value";
import { type Draft, setOrDelete } from "./draft";
import type { Picked } from "./selection";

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
export function remove(all: Picked[]): Edit[] {
  return all
    .toSorted((a, b) => (b.wire ?? -1) - (a.wire ?? -1))
    .map(({ node, wire }) => (wire === undefined ? { op: "removeNode", node } : { op: "removeWire", node, wire }));
}
