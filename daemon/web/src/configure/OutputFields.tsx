import { get, listOf, makeTable, type Path, put, textOf, type Value } from "../toml/value";
import { Labelled } from "./Field";
import { useSetting } from "./form";

export const sides = ["left", "right"] as const;
export type Side = (typeof sides)[number];

const fold = (name: string) => name.trim().toLowerCase();
const read = (entry: Value | undefined, key: string) => textOf(get(entry, [key]));
const outputName = (entry: Value) => fold(read(entry, "rename") || read(entry, "field"));

/** A join's columns. Until one is changed the file lists none, which stands for all of them. */
export function OutputFields({ path, pending }: { path: Path; pending: boolean }) {
  const { value, set, scope } = useSetting(path);
  const columns = sides.flatMap((side) =>
    (scope.tables.get(side) ?? []).map(({ name, type }) => ({ side, field: name, type })),
  );
  const isDefault = listOf(value).length === 0;
  const entries = isDefault ? columns.map(({ side, field }) => makeTable({ side, field })) : listOf(value);
  const rows = columns.map((column) => ({
    ...column,
    at: entries.findIndex(
      (entry) => read(entry, "side") === column.side && fold(read(entry, "field")) === fold(column.field),
    ),
  }));
  // The file may list a column twice, or one that the wire lacks.
  entries.forEach((entry, at) => {
    if (rows.some((row) => row.at === at)) return;
    rows.push({ side: read(entry, "side") === "right" ? "right" : "left", field: read(entry, "field"), type: "", at });
  });
  const names = entries.map(outputName);
  const clashes = (at: number) => names.some((name, other) => name === names[at] && other !== at);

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
                      set(
                        at >= 0
                          ? entries.toSpliced(at, 1)
                          : entries.toSpliced(after + 1, 0, makeTable({ side, field })),
                      );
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
            ? "Left as it is, columns of the same name become one, and the right's cell wins on a match. "
            : "Two columns cannot have the same name. Rename or untick one. "}
          <button
            type="button"
            className="link"
            onClick={() => set(entries.filter((_, at) => names.indexOf(names[at] ?? "") === at))}
          >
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
