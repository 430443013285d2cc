import { call, workflowPath } from "../api/client";
import type { DraftReply, Edit, Form, Leftover, Remark, Spec, Wire } from "../api/shapes";
import {
  decode,
  encode,
  fingerprint,
  freeName,
  get,
  type Path,
  put,
  type Table,
  tableOf,
  textOf,
  type Value,
} from "../toml/value";

/** A workflow's text, and what the daemon makes of it. */
export interface Draft {
  text: string;
  /** Absent while the text is not TOML. */
  document?: Table;
  nodes: ReadonlyMap<string, DraftNode>;
  remarks: Remark[];
  leftovers: Leftover[];
}

export interface DraftWire extends Wire {
  /** Tells it from the node's other wires wherever it is moved. It is the handle, unless a mistake repeats that. */
  key: string;
}

export interface DraftNode {
  id: string;
  title: string;
  type: string;
  settings: Table;
  wires: DraftWire[];
  /** Its formula, if a form can show that. */
  form?: Form;
  remarks: Remark[];
}

export async function readDraft(name: string, text: string, edits: Edit[] = [], signal?: AbortSignal): Promise<Draft> {
  const reply = await call<DraftReply>("POST", workflowPath(name, "/draft"), { text, edits }, signal);
  const document = reply.document === undefined ? undefined : tableOf(decode(reply.document));
  const nodes = new Map<string, DraftNode>();
  for (const [id, value] of tableOf(document?.get("nodes"))) {
    if (!Object.hasOwn(reply.wires, id)) continue;
    const settings = tableOf(value);
    const [title, type] = [textOf(settings.get("title")) || id, textOf(settings.get("type"))];
    const wires: DraftWire[] = [];
    for (const wire of reply.wires[id] ?? [])
      wires.push({ ...wire, key: freeName(wire.handle, (key) => wires.some((other) => other.key === key)) });
    const form = Object.hasOwn(reply.forms, id) ? reply.forms[id] : undefined;
    nodes.set(id, { id, title, type, settings, wires, form, remarks: about(id, reply.remarks) });
  }
  return { text: reply.text, document, nodes, remarks: reply.remarks, leftovers: reply.leftovers ?? [] };
}

export const about = (id: string, remarks: Remark[]) =>
  remarks.filter(({ path }) => path[0] === "nodes" && path[1] === id);

export function withRemarks(draft: Draft, more: Remark[]): Draft {
  if (more.length === 0) return draft;
  const remarks = [...draft.remarks, ...more].sort((a, b) => a.line - b.line);
  const nodes = new Map([...draft.nodes].map(([id, node]) => [id, { ...node, remarks: about(id, remarks) }]));
  return { ...draft, nodes, remarks };
}

export const setOrDelete = (path: Path, value?: Value): Edit =>
  value === undefined ? { op: "delete", path } : { op: "set", path, value: encode(value) };

export const controlPorts = ["error", "notify"];
export const isControl = (wire: Wire) => controlPorts.includes(wire.port);
export const dataPorts = (spec?: Spec) => ["out", ...(spec?.ports ?? [])];
export const specOf = (types: Spec[], type: string) => types.find((spec) => spec.type === type);
export const mistakes = (remarks: Remark[]) => remarks.filter((remark) => !remark.warning);

/** Returns a node and all that feeds it. */
export function upstream(draft: Draft, id: string): DraftNode[] {
  const ids = new Set([id]);
  for (const next of ids) for (const wire of draft.nodes.get(next)?.wires ?? []) ids.add(wire.from);
  return [...ids].flatMap((id) => draft.nodes.get(id) ?? []);
}

/** Changes whenever a node's rows may. Moving a node, or editing one that does not feed it, leaves it alone. */
export function rowsVersion(draft: Draft, id: string) {
  const settings = upstream(draft, id).map((node) => put(node.settings, ["position"], undefined));
  return [...settings, get(draft.document, ["params"]), get(draft.document, ["schedule"])].map(fingerprint).join();
}
