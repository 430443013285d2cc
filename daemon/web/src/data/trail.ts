import type { Story } from "../api/shapes";
import type { Draft } from "../editor/draft";
import { keyOf } from "../editor/selection";

/** The keys of the nodes and wires that a cell's value came along. */
export type Trail = ReadonlySet<string>;

/** A story skips the nodes that only hand a value on, so the wires between two of its steps are searched for. */
export function trailOf(story: Story, draft: Draft): Trail {
  const lit = new Set<string>();
  const light = (from: string, to: string) => {
    const ways = new Map([[to, [keyOf({ node: to })]]]);
    for (const [node, way] of ways) {
      draft.nodes.get(node)?.wires.forEach((wire) => {
        if (!ways.has(wire.from))
          ways.set(wire.from, [...way, keyOf({ node, wire: wire.key }), keyOf({ node: wire.from })]);
      });
    }
    for (const key of ways.get(from) ?? []) lit.add(key);
  };
  const visit = (step: Story, reader?: string) => {
    const node = step.node?.split(".")[0] ?? reader;
    if (node !== undefined) light(node, reader ?? node);
    for (const cause of step.causes ?? []) visit(cause, node);
  };
  visit(story);
  return lit;
}
