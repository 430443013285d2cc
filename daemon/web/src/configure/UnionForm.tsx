import type { Wire } from "../api/shapes";
import { isControl } from "../editor/draft";
import { get, type Path, put, tableOf, textOf } from "../toml/value";
import { Segmented } from "../ui/Segmented";
import { Labelled, Remarks } from "./Field";
import { useSetting } from "./form";

const policies = new Map([
  ["nullFill", "Keeps every column, with null where a wire lacks it."],
  ["drop", "Keeps only the columns that every wire has."],
  ["rename", "Renames columns as below, and then keeps every column."],
]);

export function UnionForm({ path, wires }: { path: Path; wires: Wire[] }) {
  const policy = useSetting([...path, "columnPolicy"]);
  const renames = useSetting([...path, "columnRenames"]);
  const chosen = textOf(policy.value) || "nullFill";
  const upstreams = wires.filter(
    (wire, i) => !isControl(wire) && wires.findIndex(({ from }) => from === wire.from) === i,
  );
  const rename = (from: string, column: string, name: string) => {
    const all = tableOf(put(renames.value, [from, column], name || undefined));
    const used = new Map([...all].filter(([, columns]) => tableOf(columns).size > 0));
    renames.set(used.size ? used : undefined);
    if (name) policy.set("rename");
  };
  return (
    <>
      <Labelled label="Column policy" help={policies.get(chosen)}>
        <Segmented
          label="Column policy"
          options={[...policies.keys()]}
          value={chosen}
          onChange={(choice) => {
            policy.set(choice);
            if (choice !== "rename") renames.set();
          }}
        />
      </Labelled>
      {upstreams.map(({ from, handle }, i) => {
        const known = renames.scope.tables.get(handle)?.map((column) => column.name) ?? [];
        const columns = new Set([...known, ...tableOf(get(renames.value, [from])).keys()]);
        return (
          <Labelled key={from} label={`${i + 1} · ${from}`}>
            <table className="choices" aria-label={`Renames of ${from}`}>
              <thead>
                <tr>
                  <th>Column</th>
                  <th>Rename to</th>
                </tr>
              </thead>
              <tbody>
                {[...columns].map((column) => (
                  <tr key={column}>
                    <td>{column}</td>
                    <td>
                      <input
                        aria-label={`Rename ${column} of ${from}`}
                        placeholder={column}
                        value={textOf(get(renames.value, [from, column]))}
                        onChange={(event) => rename(from, column, event.target.value)}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Labelled>
        );
      })}
      <Remarks remarks={renames.remarks} />
    </>
  );
}
