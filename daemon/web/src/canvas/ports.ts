import type { Spec, Wire } from "../api/shapes";
import { type DraftNode, dataPorts, isControl } from "../editor/draft";

interface InputPort {
  id: string;
  /** The name of a port that the node's type fixes, such as a join's left. */
  fixed?: string;
  wired: boolean;
  control: boolean;
}

/** Where further wires land. Each then gets a port of its own. */
const newPort = "+";

export function portOf(wire: Wire, spec?: Spec) {
  const shared = spec?.inputs?.length === 1 && !isControl(wire) ? spec.inputs[0] : undefined;
  return encodeURIComponent(shared ?? wire.handle);
}

export function inputPorts(node: DraftNode, spec?: Spec): InputPort[] {
  const ports = new Map<string, InputPort>();
  for (const fixed of spec?.inputs ?? []) {
    const id = encodeURIComponent(fixed);
    ports.set(id, { id, fixed, wired: false, control: false });
  }
  for (const wire of node.wires) {
    const id = portOf(wire, spec);
    ports.set(id, { ...ports.get(id), id, wired: true, control: isControl(wire) });
  }
  if (ports.size === 0 && spec?.role !== "source") ports.set(newPort, { id: newPort, wired: false, control: false });
  return [...ports.values()];
}

export function sizeOf(node: DraftNode, spec?: Spec) {
  return {
    width: 184,
    height: Math.max(60, 24 * Math.max(inputPorts(node, spec).length, dataPorts(spec).length) + 12),
  };
}
