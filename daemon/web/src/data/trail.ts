import type { Story } from "../api/shapes";
import { keyOf } from "../editor/selection";

/** The keys of the nodes and wires that a cell's value came along. */
export type Trail = ReadonlySet<string>;

export function trailOf({ node, wires = [], causes = [] }: Story): Trail {
  return new Set([
    ...(node === undefined ? [] : [keyOf({ node: node.split(".")[0] ?? node })]),
    ...wires.flatMap(({ from, to, handle }) => [
      keyOf({ node: from }),
      keyOf({ node: to }),
      keyOf({ node: to, wire: handle }),
    ]),
    ...causes.flatMap((cause) => [...trailOf(cause)]),
  ]);
}
