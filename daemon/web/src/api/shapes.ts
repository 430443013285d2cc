// What the API answers. /api/v1/openapi.json describes each field.
import type { Encoded, Path } from "../toml/value";

type Kind = "text" | "bool" | "int" | "number" | "duration" | "size" | "value" | "record" | "list" | "map" | "object";

export interface Setting {
  name?: string;
  kind: Kind;
  help?: string;
  required?: boolean;
  default?: string;
  enum?: string[];
  code?: string;
  names?: string;
  orText?: boolean;
  detected?: boolean;
  elem?: Setting;
  fields?: Setting[];
}

export type Role = "source" | "transform" | "combiner" | "sink";

export interface Spec {
  type: string;
  help: string;
  role: Role;
  firstWireIsRows?: boolean;
  readsFiles?: boolean;
  inputs?: string[];
  ports?: string[];
  settings?: Setting[];
}

export interface Catalog {
  types: Spec[];
  functions: { name: string; signature: string; help: string; example: string; statement: boolean; section: string }[];
  readOnly: boolean;
}

export interface SavedFile {
  text: string;
  version: string;
}

export interface Wire {
  from: string;
  port: string;
  handle: string;
}

export interface Remark {
  message: string;
  hint?: string;
  warning?: boolean;
  line: number;
  column: number;
  width: number;
  path: Path;
  from: number;
  to: number;
}

export interface Leftover {
  path: Path;
  reason: string;
}

export interface DraftReply {
  text: string;
  document?: Encoded;
  wires: Record<string, Wire[]>;
  forms: Record<string, Form>;
  remarks: Remark[];
  leftovers?: Leftover[];
}

export interface FormKey {
  column: string;
  period?: string;
  name?: string;
  descending?: boolean;
}

export interface FormTotal {
  name?: string;
  aggregate: string;
  column?: string;
}

export interface FormTest {
  column: string;
  comparison: string;
  value?: string;
  valueIs?: "text" | "literal" | "column" | "parameter";
}

/** A statement, as the choices that make it. */
export interface Form {
  kind: "summarize" | "pivot" | "filter" | "sort";
  keys?: FormKey[];
  across?: FormKey;
  totals?: FormTotal[];
  tests?: FormTest[];
  any?: boolean;
}

export interface Described {
  nodes: Record<string, { ports: Record<string, Column[]>; steps: (Column[] | null)[] }>;
  remarks: Remark[];
  unchecked: Remark[];
}

export type Edit =
  | { op: "set"; path: Path; value: Encoded }
  | { op: "delete"; path: Path }
  | { op: "insert"; path: Path; to: number; value: Encoded }
  | { op: "move"; path: Path; to: number }
  | { op: "renameKey"; path: Path; name: string }
  | { op: "setForm"; path: Path; form: Form }
  | { op: "removeNode"; node: string }
  | { op: "renameNode"; node: string; name: string }
  | { op: "addWire"; node: string; from: string; name?: string }
  | { op: "removeWire"; node: string; wire: number }
  | { op: "moveWire"; node: string; wire: number; to: number }
  | { op: "renameHandle"; node: string; wire: number; name: string };

export interface Workflow {
  name: string;
  title: string;
  schedule?: { cron: string; timezone: string };
  triggers?: { webhook?: object; after?: { workflow: string }[] };
  alert?: string;
  params?: { name: string; type: string }[];
  runnable: boolean;
  problem?: string;
  paused: boolean;
  hold?: string;
  hasNewShape?: boolean;
  waiting?: number;
  behind?: boolean;
  late?: boolean;
  step?: boolean;
  calls?: string[];
  env?: string;
  nextAt?: string;
  /** Only in the list of all. */
  lastRun?: Run;
  running?: Run;
  outcome?: Run;
  /** Only when it is asked for alone. */
  source?: string;
}

export interface FolderEntry {
  name: string;
  isFolder?: boolean;
  bytes: number;
}

export const statuses = ["queued", "running", "succeeded", "failed", "cancelled", "skipped", "missed"] as const;
type Status = (typeof statuses)[number];

/** A node's report, or while the run goes on its progress, which has no error or exceptions. */
export interface NodeReport {
  type: string;
  status: Status;
  rowsIn: number;
  rowsOut: number;
  startMs: number;
  durationMs: number;
  error?: { code: string; message: string; cause: string };
  exceptions?: {
    error: number;
    warning: number;
    info: number;
    first: { level: string; message: string; row?: number }[];
  };
}

export interface Run {
  id: string;
  status: Status;
  workflow: string;
  startedBy: string;
  cause?: string;
  code?: string;
  env?: string;
  scheduledAt: string;
  createdAt: string;
  startedAt?: string;
  endedAt?: string;
  message?: string;
  params?: Record<string, string>;
  acted?: string[];
  progress?: (NodeReport & { node: string })[];
  nodes?: Record<string, NodeReport>;
}

export interface LogLine {
  time: string;
  level: "INFO" | "WARN" | "ERROR";
  message: string;
  attributes?: Record<string, string>;
}

export interface Column {
  name: string;
  type: string;
  nulls?: number;
  distinct?: number;
  min?: string;
  max?: string;
  histogram?: number[];
  commonest?: string[];
}

export interface Style {
  color?: string;
  background?: string;
  bold?: boolean;
  italic?: boolean;
  numberFormat?: string;
  note?: string;
}

export interface Row {
  number: number;
  cells: (string | null)[];
  cut?: number[];
  nearMiss?: string;
  styles?: Record<string, Style>;
  exceptions?: string[];
}

interface JoinSide {
  rows: number;
  matched: number;
  repeatedKeys: number;
  unmatched?: string[];
}

export interface Page {
  rowCount: number;
  columns: Column[];
  rows: Row[];
  snapshot: string;
  problem?: string;
  join?: { left: JoinSide; right: JoinSide; advice: Advice[] };
  of?: string;
  changedFiles?: string[];
  exceptionRows?: number;
  sheets?: string[];
  raised?: (NonNullable<NodeReport["exceptions"]> & { node: string })[];
}

export interface Advice {
  matched: number;
  part: number;
  left: string;
  right: string;
}

export interface View {
  search?: string;
  where?: string;
  only?: "exceptions" | "unmatched" | "repeated";
  side?: "left" | "right";
  sortBy?: string;
  descending?: boolean;
}

export interface Story {
  kind: string;
  role?: string;
  text: string;
  node?: string;
  at?: string;
  column?: string;
  value?: unknown;
  old?: unknown;
  exceptions?: string[];
  wires?: (Wire & { to: string })[];
  causes?: Story[];
  problem?: string;
  more?: string;
}

export interface Drop {
  node: string;
  at: string;
  text: string;
}

export interface Fates {
  matched: number;
  rows: { origin: { source: string; unit: string; number: number }; rows: number[]; drops: Drop[] }[];
}

export interface Destination {
  output: string;
  rows: number[];
  drops: Drop[];
  problem?: string;
}

export interface Alteration {
  node: string;
  at: string;
  text: string;
}

export interface ColumnChange {
  name: string;
  type: string;
  oldType?: string;
  isNew?: boolean;
  isGone?: boolean;
  changed: number;
  total?: { old: string; new: string; change: string };
  edits?: Alteration[];
}

export interface RowChange {
  kind: "added" | "removed" | "changed";
  key: string;
  oldRow?: number;
  newRow?: number;
  cells: { column: string; old: string | null; new: string | null; causes?: { text: string; effect?: string }[] }[];
}

export interface Diff {
  node: string;
  pairedBy: string[];
  added: number;
  removed: number;
  changed: number;
  same: number;
  columns?: ColumnChange[];
  rowEdits?: Alteration[];
  rows: RowChange[];
  problems?: string[];
}
