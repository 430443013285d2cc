import { quote } from "../code/scope";
import { freeName } from "../toml/value";

/** The usual ways to merge wires, written for a node's own handles and columns. No look-up overwrites a column. */
export function starters(
  tables: [handle: string, columns: string[]][],
  [key, theirKey]: readonly [string, string],
): [name: string, formula: string][] {
  const [[first, ours] = ["", []], [second, theirs] = ["", []]] = tables;
  const values = theirs.length > 0 ? theirs.filter((name) => name !== theirKey) : ["value"];
  const newName = (name: string) =>
    ours.includes(name) ? freeName(`${second}_${name}`, (free) => ours.includes(free) || theirs.includes(free)) : name;

  const table = (handle: string) => `inputs().prop(${quote(handle)})`;
  const append = (handle: string) => `appendRows(${table(handle)})`;
  const prop = (name: string) => `prop(${quote(name)})`;
  const set = (name: string, value: string) => `setProp(${quote(name)}, ${value})`;
  const found = (name: string) => `${table(second)}.find(${quote(theirKey)}, ${prop(key)}).${prop(name)}`;
  const fill = (name: string) => `if(empty(${prop(name)}), ${set(name, found(name))})`;
  const firstValue = (name: string) => set(name, `${prop(name)}.filter(not(empty(current))).first()`);
  const theirRows =
    key === theirKey
      ? [append(second)]
      : [append(second), `if(rowIndex() >= ${table(first)}.rows().length(), ${set(key, prop(theirKey))})`];
  const merges: [string, string[]][] = [
    ["Stack", tables.map(([handle]) => append(handle))],
    ["Look up by key", [append(first), ...values.map((name) => set(newName(name), found(name)))]],
    [
      "Fill the gaps",
      [append(first), ...values.map((name) => (ours.includes(name) ? fill(name) : set(name, found(name))))],
    ],
    [
      "Keep every key",
      [
        append(first),
        ...theirRows,
        `groupBy(${prop(key)})`,
        ...[...new Set([key, ...ours, ...theirs])].map(firstValue),
      ],
    ],
    [
      "Pair by position",
      [
        append(first),
        ...values.map((name) => set(newName(name), `${table(second)}.rows().at(rowIndex()).${prop(name)}`)),
      ],
    ],
  ];
  return merges.map(([name, lines]) => [name, `${lines.join("\n")}\n`]);
}
