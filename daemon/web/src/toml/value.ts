// A TOML value as the API gives it: keys keep their order, and numbers their digits.

/** A number, a bool or a date, as it is written. */
export class Literal {
  constructor(readonly text: string) {}
}

export type Table = ReadonlyMap<string, Value>;
export type Value = string | Literal | readonly Value[] | Table;
export type Path = readonly string[];
export type Encoded = string | { toml: string } | Encoded[] | { entries: [string, Encoded][] };

export const isTable = (value?: Value): value is Table => value instanceof Map;
export const isList = (value?: Value): value is readonly Value[] => Array.isArray(value);
export const tableOf = (value?: Value): Table => (isTable(value) ? value : new Map());
export const listOf = (value?: Value): readonly Value[] => (isList(value) ? value : []);
export const textOf = (value?: Value) =>
  typeof value === "string" ? value : value instanceof Literal ? value.text : "";
export const makeTable = (entries: Record<string, Value>): Table => new Map(Object.entries(entries));

export function decode(value: Encoded): Value {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(decode);
  return "toml" in value ? new Literal(value.toml) : new Map(value.entries.map(([key, v]) => [key, decode(v)]));
}

export function encode(value: Value): Encoded {
  if (isTable(value)) return { entries: [...value].map(([key, v]) => [key, encode(v)]) };
  if (isList(value)) return value.map(encode);
  return typeof value === "string" ? value : { toml: value.text };
}

export const fingerprint = (value?: Value) => (value === undefined ? "" : JSON.stringify(encode(value)));
export const startsWith = (path: Path, start: Path) => start.every((step, i) => path[i] === step);

export function get(value: Value | undefined, path: Path): Value | undefined {
  return path.reduce((at, step) => (isList(at) ? at[Number(step)] : tableOf(at).get(step)), value);
}

/** Returns a copy with a value at the path, or with none there. */
export function put(into: Value | undefined, [step, ...rest]: Path, value: Value | undefined): Value | undefined {
  if (step === undefined) return value;
  const inner = put(get(into, [step]), rest, value);
  if (isList(into)) return into.toSpliced(Number(step), 1, ...(inner === undefined ? [] : [inner]));
  const copy = new Map(tableOf(into));
  if (inner !== undefined) return copy.set(step, inner);
  copy.delete(step);
  return into && copy;
}

export function renameKey(table: Table, old: string, key: string): Table {
  return new Map([...table].map(([name, value]) => [name === old ? key : name, value]));
}

export const isNumber = (text: string) => /^-?(0|[1-9]\d{0,17})(\.\d+)?$/.test(text);

function isDate(text: string) {
  const day = /^(\d{4}-\d\d-\d\d)(T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?Z)?$/.exec(text)?.[1];
  return day !== undefined && new Date(day).toJSON()?.startsWith(day) === true;
}

export const isLiteral = (text: string) => isNumber(text) || isDate(text) || text === "true" || text === "false";

const listItem = /\s*("(?:[^"\\]|\\["\\])*"|'[^']*'|[^,"'[\]]*[^\s,"'[\]])\s*(?:,|$)/gy;

function typedList(typed: string): Value[] | undefined {
  const inside = /^\[(.*)\]$/.exec(typed.trim())?.[1]?.trim();
  const found = [...(inside ?? "").matchAll(listItem)];
  if (found.map(([whole]) => whole).join("") !== inside) return undefined;
  return found.map(([, item = ""]) => {
    if (item.startsWith('"')) return item.slice(1, -1).replace(/\\(.)/g, "$1");
    return item.startsWith("'") ? item.slice(1, -1) : isLiteral(item) ? new Literal(item) : item;
  });
}

const needsQuotes = (text: string) => isLiteral(text) || typedList(text) !== undefined;

/** Reads what was typed for a value of any type. Quotes keep a number, a date or a list a text. */
export function fromTyped(typed: string): Value {
  if (/^".*"$/.test(typed) && needsQuotes(typed.slice(1, -1))) return typed.slice(1, -1);
  return typedList(typed) ?? (isLiteral(typed) ? new Literal(typed) : typed);
}

export function toTyped(value?: Value): string {
  if (isList(value))
    return `[${value.map((item) => (typeof item === "string" ? JSON.stringify(item) : textOf(item))).join(", ")}]`;
  return typeof value === "string" && needsQuotes(value) ? `"${value}"` : textOf(value);
}

export const isTypable = (value: Value) => fingerprint(fromTyped(toTyped(value))) === fingerprint(value);

/** Returns the name, or else the first of name-2, name-3… that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean) {
  let free = name;
  for (let n = 2; isTaken(free); n++) free = `${name}-${n}`;
  return free;
}
