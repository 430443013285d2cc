import { get, listOf, makeTable, type Path, put, textOf, type Value } from "../toml/value";
import { Labelled } from "./Field";
import { useSetting } from "./form";

export const sides = ["left", "right"] as const;
export type Side = (typeof sides)[number];

const fold = (name: string) => name.trim().toLowerCase();
const wordsOf = (text: string) =>
  ` ${fold(text)
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim()} `;
const mentions = (expression: string, name: string) => wordsOf(expression).includes(wordsOf(name));
const read = (entry: Value | undefined, key: string) => textOf(get(entry, [key]));
const outputName = (entry: Value) => fold(read(entry, "rename") || read(entry, "field"));

interface Props {
  path: Path;
  keys: Record<Side, string>[];
  /** Whether the left's cells of a shared column are kept, as NAME_left. */
  keepsLeft: boolean;
  onlyLeft: boolean;
  pending: boolean;
}

/** A join's columns. Until one is changed the file lists none, which stands for all of them. */
export function OutputFields({ path, keys, keepsLeft, onlyLeft, pending }: Props) {
  const { value, set, insert, remove, scope } = useSetting(path);
  const own = (onlyLeft ? ["left"] : sides).flatMap((side) =>
    (scope.tables.get(side) ?? []).map(({ name, type }) => ({ side, field: name, type })),
  );
  const has = (side: Side, name: string) =>
    own.some((column) => column.side === side && fold(column.field) === fold(name));
  const plainKeys = keys.filter((key) => has("left", key.left) && has("right", key.right));
  const isSharedKey = (name: string) =>
    plainKeys.some((key) => fold(key.left) === fold(name) && fold(key.right) === fold(name));
  // A key can be read from either side, which keeps it in a row that has no match.
  const isKey = (name: string) =>
    plainKeys.some((key) => fold(key.left) === fold(name)) ||
    (has("left", name) && has("right", name) && keys.some((key) => sides.every((side) => mentions(key[side], name))));
  const either = own
    .filter(({ side, field }) => side === "left" && isKey(field))
    .map((column) => ({ ...column, side: "either" }));
  const columns = [...either, ...own];
  const isDefault = listOf(value).length === 0;
  const entries = isDefault
    ? own
        .filter(({ side, field }) => side === "left" || !isSharedKey(field))
        .map(({ side, field }) => makeTable({ side: isSharedKey(field) ? "either" : side, field }))
    : listOf(value);
  const rows = columns.map((column) => ({
    ...column,
    at: entries.findIndex(
      (entry) => read(entry, "side") === column.side && fold(read(entry, "field")) === fold(column.field),
    ),
  }));
  // The file may list a column twice, or one that the wire lacks.
  entries.forEach((entry, at) => {
    if (rows.some((row) => row.at === at)) return;
    rows.push({ side: read(entry, "side") || "left", field: read(entry, "field"), type: "", at });
  });
  const names = entries.map(outputName);
  const clashes = (at: number) => names.some((name, other) => name === names[at] && other !== at);
  function keepFirstOfEach() {
    const whole = (entry: Value, at: number) =>
      clashes(at) && isKey(read(entry, "field")) ? (put(entry, ["side"], "either") ?? entry) : entry;
    set(entries.map(whole).filter((_, at) => names.indexOf(names[at] ?? "") === at));
  }

  if (rows.length === 0) {
    return (
      <Labelled label="Output fields">
        <span className="help">
          {pending ? "Reading the columns…" : "The columns appear once both sides are wired and give rows."}
        </span>
      </Labelled>
    );
  }
  return (
    <Labelled label="Output fields">
      <table className="choices" aria-label="Output fields">
        <thead>
          <tr>
            <th>Column</th>
            <th>Side</th>
            <th>Rename to</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ side, field, type, at }, i) => (
            <tr key={i} aria-label={`${side} ${field}`}>
              <td>
                <label className="row">
                  <input
                    type="checkbox"
                    checked={at >= 0}
                    disabled={at >= 0 && entries.length === 1}
                    onChange={() => {
                      const after = Math.max(-1, ...rows.slice(0, i).map((row) => row.at));
                      if (isDefault) set(entries);
                      if (at >= 0) remove(at);
                      else insert(makeTable({ side, field }), after + 1);
                    }}
                  />
                  {field} <span className="help">{type}</span>
                  {at >= 0 && clashes(at) && (
                    <span className={isDefault ? "badge warning" : "badge error"}>same name</span>
                  )}
                </label>
              </td>
              <td className="help">{side}</td>
              <td>
                <input
                  aria-label={`Rename ${side} ${field}`}
                  disabled={at < 0}
                  placeholder={field}
                  value={read(entries[at], "rename")}
                  onChange={(event) => set(put(entries, [String(at), "rename"], event.target.value || undefined))}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {names.some((_, at) => clashes(at)) && (
        <span className={isDefault ? "help" : "remark"}>
          {isDefault
            ? `Left as it is, columns of the same name become one, and the right's cell wins on a match. ${keepsLeft ? "The left's follows in a last column, whose name ends in _left. " : ""}`
            : "Two columns cannot have the same name. Rename or untick one. "}
          <button type="button" className="link" onClick={keepFirstOfEach}>
            Keep the first of each
          </button>
        </span>
      )}
      {!isDefault && (
        <button type="button" className="link more" onClick={() => set()}>
          Back to all columns
        </button>
      )}
    </Labelled>
  );
}
