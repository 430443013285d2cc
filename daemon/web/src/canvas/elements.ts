// Turns a draft into what React Flow draws.
import type { NodeReport, Spec, Wire } from "../api/shapes";
import type { Trail } from "../data/trail";
import { type Draft, isControl, specOf } from "../editor/draft";
import { keyOf } from "../editor/selection";
import { classes } from "../ui/format";
import type { Positions } from "./layout";
import type { CardNode } from "./NodeCard";
import { portOf, sizeOf } from "./ports";
import type { WireEdge } from "./WireLine";

export interface Scene {
  draft: Draft;
  types: Spec[];
  reports: ReadonlyMap<string, NodeReport>;
  trail?: Trail;
}

export function cards(
  { draft, types, reports, trail }: Scene,
  positions: Positions,
  onPick: (node: string) => void,
): CardNode[] {
  return [...draft.nodes.values()].map((node) => {
    const spec = specOf(types, node.type);
    return {
      id: keyOf({ node: node.id }),
      type: "card",
      position: positions.get(node.id) ?? { x: 0, y: 0 },
      ...sizeOf(node, spec),
      ariaLabel: `Node ${node.id}`,
      className: trail && (trail.has(keyOf({ node: node.id })) ? "lit" : "dim"),
      data: { node, spec, report: reports.get(node.id), onPick },
    };
  });
}

export function lines({ draft, types, reports, trail }: Scene): WireEdge[] {
  return [...draft.nodes.values()].flatMap((node) => {
    const spec = specOf(types, node.type);
    const ordered = spec?.inputs?.length === 1 ? node.wires.filter((wire) => !isControl(wire)) : [];
    return node.wires.flatMap((wire) => {
      if (!draft.nodes.has(wire.from)) return [];
      const id = keyOf({ node: node.id, wire: wire.key });
      const isTwin = (other: Wire) =>
        other.from === wire.from && other.port === wire.port && portOf(other, spec) === portOf(wire, spec);
      const twins = node.wires.filter(isTwin);
      return {
        id,
        type: "wire",
        source: keyOf({ node: wire.from }),
        sourceHandle: wire.port,
        target: keyOf({ node: node.id }),
        targetHandle: portOf(wire, spec),
        ariaLabel: `Wire ${wire.handle} from ${wire.from} to ${node.id}`,
        animated: reports.get(wire.from)?.status === "running" && !isControl(wire),
        className: classes(isControl(wire) && "control", trail && (trail.has(id) ? "lit" : "dim")),
        data: {
          bend: twins.indexOf(wire) - (twins.length - 1) / 2,
          label: ordered.includes(wire) ? `${ordered.indexOf(wire) + 1} · ${wire.handle}` : wire.handle,
        },
      };
    });
  });
}
