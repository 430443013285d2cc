import { useState } from "react";
import type { Wire } from "../api/shapes";
import { isControl } from "../editor/draft";
import { get, type Path, put, tableOf, textOf, type Value } from "../toml/value";
import { Notice } from "../ui/Notice";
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
  // The file may have renames only under the policy rename, so under another they wait here.
  const [aside, setAside] = useState<Value>();
  const shown = renames.value ?? aside;
  const chosen = textOf(policy.value) || "nullFill";
  const upstreams = wires.filter(
    (wire, i) => !isControl(wire) && wires.findIndex(({ from }) => from === wire.from) === i,
  );
  const rename = (from: string, column: string, name: string) => {
    const all = tableOf(put(shown, [from, column], name || undefined));
    const used = new Map([...all].filter(([, columns]) => tableOf(columns).size > 0));
    renames.set(used.size ? used : undefined);
    setAside(undefined);
    if (used.size) policy.set("rename");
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
            setAside(choice === "rename" ? undefined : shown);
            renames.set(choice === "rename" ? shown : undefined);
          }}
        />
      </Labelled>
      <Notice tone="warning">
        {aside && "These renames apply only under the policy rename. Done removes them from the file."}
      </Notice>
      {upstreams.map(({ from, handle }, i) => {
        const known = renames.scope.tables.get(handle)?.map((column) => column.name) ?? [];
        const columns = new Set([...known, ...tableOf(get(shown, [from])).keys()]);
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
                        value={textOf(get(shown, [from, column]))}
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
