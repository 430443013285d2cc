import { ArrowUp, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Form } from "../api/shapes";
import type { Scope } from "../code/scope";
import { IconButton } from "../ui/IconButton";
import { Segmented } from "../ui/Segmented";
import { AddButton, Labelled } from "./Field";
import { KeyInputs, nameOfTotal, TestInputs, TotalInputs } from "./ReportInputs";

/** The choices that make a statement. */
export function ReportFields({ form, scope, onChange }: { form: Form; scope: Scope; onChange: (form: Form) => void }) {
  const { kind, keys = [], across = { column: "" }, totals = [], tests = [] } = form;
  const change = (part: Partial<Form>) => onChange({ ...form, ...part });
  const unused = scope.columns.find(({ name }) => !keys.some((key) => key.column === name))?.name ?? "";
  const keyList = (label: string, help: string) => (
    <Items
      {...{ label, help }}
      noun="key"
      items={keys}
      added={{ column: unused }}
      onChange={(keys) => change({ keys })}
    >
      {(props) => <KeyInputs {...props} scope={scope} use={kind === "sort" ? "order" : "group"} />}
    </Items>
  );
  switch (kind) {
    case "sort":
      return keyList("Sort by", "A later key decides among the ties of the earlier ones. Nulls come last.");
    case "filter":
      return (
        <>
          <Items
            label="Keep the rows where"
            noun="test"
            items={tests}
            added={{ column: unused, comparison: "notEmpty" }}
            onChange={(tests) => change({ tests })}
          >
            {(props) => <TestInputs {...props} scope={scope} />}
          </Items>
          {tests.length > 1 && (
            <Segmented
              label="Tests to pass"
              options={["All of these", "Any of these"]}
              value={form.any ? "Any of these" : "All of these"}
              onChange={(choice) => change({ any: choice === "Any of these" })}
            />
          )}
        </>
      );
    case "pivot":
      return (
        <>
          {keyList("A row for each", "With no key, there is one row.")}
          <Labelled label="A column for each">
            <div className="entry choosing">
              <KeyInputs
                label="the new columns"
                item={across}
                scope={scope}
                use="name"
                onChange={(across) => change({ across })}
              />
            </div>
          </Labelled>
          <Labelled label="In each cell">
            <div className="entry choosing">
              <TotalInputs
                label="the cells"
                item={totals[0] ?? { aggregate: "rows" }}
                scope={scope}
                onChange={(total) => change({ totals: [total] })}
              />
            </div>
          </Labelled>
        </>
      );
    case "summarize": {
      const column = scope.columns.find(({ type }) => ["decimal", "float", "int"].includes(type))?.name ?? "";
      const sum = { aggregate: "sum", column };
      return (
        <>
          {keyList("A row for each", "With no key, there is one row for the whole table.")}
          <Items
            label="Totals"
            noun="total"
            items={totals}
            added={{ ...sum, name: nameOfTotal(sum) }}
            onChange={(totals) => change({ totals })}
          >
            {(props) => <TotalInputs {...props} scope={scope} named />}
          </Items>
        </>
      );
    }
  }
}

interface ItemsProps<T> {
  label: string;
  help?: string;
  noun: string;
  items: T[];
  added: T;
  onChange: (items: T[]) => void;
  children: (props: { label: string; item: T; onChange: (item: T) => void }) => ReactNode;
}

function Items<T>({ label, help, noun, items, added, onChange, children }: ItemsProps<T>) {
  return (
    <Labelled label={label} help={help}>
      {items.map((item, i) => (
        <div key={i} className="entry choosing">
          {children({ label: `${noun} ${i + 1}`, item, onChange: (changed) => onChange(items.with(i, changed)) })}
          <IconButton
            icon={ArrowUp}
            label={`Move ${noun} ${i + 1} up`}
            disabled={i === 0}
            onClick={() => onChange(items.toSpliced(i, 1).toSpliced(i - 1, 0, item))}
          />
          <IconButton icon={X} label={`Remove ${noun} ${i + 1}`} onClick={() => onChange(items.toSpliced(i, 1))} />
        </div>
      ))}
      <AddButton text={`Add a ${noun}`} onClick={() => onChange([...items, added])} />
    </Labelled>
  );
}
