import type { Wire } from "../api/shapes";
import { isControl } from "../editor/draft";
import type { Path } from "../toml/value";
import { Control } from "./Field";
import { useSetting } from "./form";
import { starters } from "./starters";

export function MergeSlot({ path, wires, pending }: { path: Path; wires: Wire[]; pending: boolean }) {
  const { set, scope } = useSetting(path);
  const handles = wires.filter((wire) => !isControl(wire)).map((wire) => wire.handle);
  const tables = handles.map((handle): [string, string[]] => [
    handle,
    scope.tables.get(handle)?.map(({ name }) => name) ?? [],
  ]);
  return (
    <div className="field">
      <span className="help">
        {handles.length > 1
          ? "This formula builds the node's rows from its wires. Start from one of these:"
          : "A formula that runs before the node's own work. With a second wire, it can merge the two."}
      </span>
      {handles.length > 1 && (
        <div className="row wrap">
          {starters(tables).map(([name, formula]) => (
            <button
              key={name}
              type="button"
              className="add"
              title={formula}
              disabled={pending}
              onClick={() => set(formula)}
            >
              {name}
            </button>
          ))}
        </div>
      )}
      <Control setting={{ kind: "text", code: "formula" }} path={path} label="Merge" />
    </div>
  );
}
