import { quote } from "../code/scope";

/** The usual ways to merge wires, written for a node's own handles and columns. */
export function starters(tables: [handle: string, columns: string[]][]): [name: string, formula: string][] {
  const [[first, ours] = ["", []], [second, theirs] = ["", []]] = tables;
  const shared = ours.filter((name) => theirs.includes(name));
  const key = shared[0] ?? ours[0] ?? "key";
  const theirKey = shared[0] ?? theirs[0] ?? "key";
  const added = theirs.filter((name) => name !== theirKey && !ours.includes(name));
  const some = (...choices: string[][]) => (choices.find((names) => names.length > 0) ?? ["value"]).slice(0, 8);
  const [fetched, filled] = [some(added, shared.slice(1)), some(shared.slice(1), added)];

  const table = (handle: string) => `inputs().prop(${quote(handle)})`;
  const append = (handle: string) => `appendRows(${table(handle)})`;
  const prop = (name: string) => `prop(${quote(name)})`;
  const set = (name: string, value: string) => `setProp(${quote(name)}, ${value})`;
  const lookUp = (name: string) => set(name, `${table(second)}.find(${quote(theirKey)}, ${prop(key)}).${prop(name)}`);
  const firstValue = (name: string) => set(name, `${prop(name)}.filter(not(empty(current))).first()`);
  const merges: [string, string[]][] = [
    ["Stack", tables.map(([handle]) => append(handle))],
    ["Look up by key", [append(first), ...fetched.map(lookUp)]],
    [
      "Fill the gaps",
      [
        append(first),
        ...filled.map((name) =>
          ours.includes(name) || !ours.length ? `if(empty(${prop(name)}), ${lookUp(name)})` : lookUp(name),
        ),
      ],
    ],
    [
      "Keep every key",
      [
        append(first),
        append(second),
        `groupBy(${prop(key)})`,
        ...[...new Set([key, ...ours, ...theirs])].map(firstValue),
      ],
    ],
    [
      "Pair by position",
      [append(first), ...fetched.map((name) => set(name, `${table(second)}.rows().at(rowIndex()).${prop(name)}`))],
    ],
  ];
  return merges.map(([name, lines]) => [name, `${lines.join("\n")}\n`]);
}
