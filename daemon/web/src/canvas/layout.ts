import dagre from "@dagrejs/dagre";
import type { XYPosition } from "@xyflow/react";
import { useMemo, useRef } from "react";
import type { Spec } from "../api/shapes";
import { type Draft, type DraftNode, specOf } from "../editor/draft";
import { get, Literal, makeTable, textOf, type Value } from "../toml/value";
import { sizeOf } from "./ports";

export type Positions = ReadonlyMap<string, XYPosition>;

export const gridSize = 10;
const step = { x: 280, y: 110 };
const snap = (n: number) => Math.round(n / gridSize) * gridSize;

export function positionValue({ x, y }: XYPosition, asTable: boolean): Value {
  const whole = { x: new Literal(String(snap(x))), y: new Literal(String(snap(y))) };
  return asTable ? makeTable(whole) : [whole.x, whole.y];
}

function writtenPosition({ settings }: DraftNode): XYPosition | undefined {
  const read = (index: string, key: string) =>
    Number.parseFloat(
      textOf(get(settings, ["position", key]) ?? get(settings, ["position", index])).replaceAll("_", ""),
    );
  const [x, y] = [read("0", "x"), read("1", "y")];
  return Number.isFinite(x + y) ? { x, y } : undefined;
}

/** Lays the nodes out from left to right. */
export function layOut(draft: Draft, types: Spec[]): Positions {
  const nodes = [...draft.nodes.values()];
  const keys = new Map(nodes.map((node, i) => [node.id, `n${i}`]));
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: 96, nodesep: 50 });
  for (const [i, node] of nodes.entries()) graph.setNode(`n${i}`, sizeOf(node, specOf(types, node.type)));
  for (const [i, node] of nodes.entries()) {
    for (const from of node.wires.flatMap((wire) => keys.get(wire.from) ?? [])) graph.setEdge(from, `n${i}`, {});
  }
  dagre.layout(graph, { disableOptimalOrderHeuristic: true }); // the first ordering keeps wires in their edge order
  return new Map(
    nodes.map((node, i) => {
      const { x = 0, y = 0, width, height } = graph.node(`n${i}`);
      return [node.id, { x: snap(x - width / 2), y: snap(y - height / 2) }];
    }),
  );
}

/** Returns how far down some places must move, together, to be clear of every node. */
export function shiftToFree(positions: Positions, wanted: XYPosition[]) {
  let down = 0;
  const overlaps = (other: XYPosition) =>
    wanted.some(({ x, y }) => Math.abs(other.x - x) < 200 && Math.abs(other.y - y - down) < 90);
  while ([...positions.values()].some(overlaps)) down += step.y;
  return down;
}

const freePlace = (positions: Positions, { x, y }: XYPosition) => ({ x, y: y + shiftToFree(positions, [{ x, y }]) });

/** Returns a free place some columns right of a node, or with no node in the first column. */
export function placeBeside(positions: Positions, id: string | undefined, columns = 1) {
  const beside = id === undefined ? undefined : positions.get(id);
  if (beside) return freePlace(positions, { x: beside.x + columns * step.x, y: beside.y });
  const [leftmost = { x: 0, y: 0 }] = [...positions.values()].sort((a, b) => a.x - b.x || a.y - b.y);
  return freePlace(positions, leftmost);
}

/** A node with no position in the file is placed once and stays there, so that the file need not change. */
export function usePositions(draft: Draft, types: Spec[]): Positions {
  const placed = useRef(new Map<string, XYPosition>());
  return useMemo(() => {
    const positions = new Map<string, XYPosition>();
    for (const node of draft.nodes.values()) {
      const known = writtenPosition(node) ?? placed.current.get(node.id);
      if (known) positions.set(node.id, known);
    }
    for (const [id, wanted] of positions.size < draft.nodes.size ? layOut(draft, types) : []) {
      if (positions.has(id)) continue;
      const place = freePlace(positions, wanted);
      positions.set(id, place);
      placed.current.set(id, place);
    }
    return positions;
  }, [draft, types]);
}
