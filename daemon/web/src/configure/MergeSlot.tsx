import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Wire } from "../api/shapes";
import { isControl } from "../editor/draft";
import type { Path } from "../toml/value";
import { Choice } from "../ui/Choice";
import { Control } from "./Field";
import { useSetting } from "./form";
import { guessKey } from "./keyGuess";
import { starters } from "./starters";

export function MergeSlot({ path, wires, pending }: { path: Path; wires: Wire[]; pending: boolean }) {
  const { readOnly } = useCatalog();
  const data = wires.filter((wire) => !isControl(wire));
  return (
    <div className="field">
      {data.length > 1 && !readOnly ? (
        <Starters path={path} wires={data} pending={pending} />
      ) : (
        <span className="help">
          A formula that runs before the node's own work. With a second wire, it can merge the two.
        </span>
      )}
      <Control setting={{ kind: "text", code: "formula" }} path={path} label="Merge" />
    </div>
  );
}

function Starters({ path, wires, pending }: { path: Path; wires: Wire[]; pending: boolean }) {
  const { value, set, scope } = useSetting(path);
  const [chosen, setChosen] = useState<[string, string]>();
  const tables = wires.map(({ handle }): [string, string[]] => [
    handle,
    scope.tables.get(handle)?.map(({ name }) => name) ?? [],
  ]);
  const key = chosen ?? guessKey(tables[0]?.[1] ?? [], tables[1]?.[1] ?? [], wires[1]?.from ?? "");
  const offered = starters(tables, key);
  const inUse = offered.findIndex(([, formula]) => formula === value);
  function choose(side: number, column: string) {
    const changed = key.with(side, column) as [string, string];
    setChosen(changed);
    if (inUse >= 0) set(starters(tables, changed)[inUse]?.[1]);
  }
  return (
    <>
      <span className="help">This formula builds the node's rows from its wires. Start from one of these:</span>
      <div className="row wrap">
        {offered.map(([name, formula]) => (
          <button
            key={name}
            type="button"
            className="add"
            title={formula}
            disabled={pending}
            onClick={() => (!value || inUse >= 0 || confirm("Replace the formula that is there?")) && set(formula)}
          >
            {name}
          </button>
        ))}
      </div>
      <div className="entry choosing">
        {tables
          .slice(0, 2)
          .flatMap(([handle, columns], side) => [
            <span key={`before ${handle}`}>{side ? "=" : "Their key is"}</span>,
            <Choice
              key={handle}
              label={`Key of ${handle}`}
              options={columns.map((name) => [name, `${handle}: ${name}`])}
              value={key[side]}
              onChange={(column) => choose(side, column)}
            />,
          ])}
      </div>
    </>
  );
}
