// The inputs for one key, total or test of a statement's form.
import type { FormKey, FormTest, FormTotal } from "../api/shapes";
import type { Scope } from "../code/scope";
import { Choice } from "../ui/Choice";

interface Props<T> {
  label: string;
  item: T;
  scope: Scope;
  onChange: (item: T) => void;
}

const typeOf = ({ columns }: Scope, column?: string) => columns.find(({ name }) => name === column)?.type ?? "";
const plainly = (names: string[]) => names.map((name) => [name, name] as const);

function Text({ label, value = "", onChange }: { label: string; value?: string; onChange: (value: string) => void }) {
  return (
    <input aria-label={label} spellCheck={false} value={value} onChange={(event) => onChange(event.target.value)} />
  );
}

/** The name is typed where the columns are unknown. */
function ColumnChoice({ label, item, scope, onChange }: Props<string | undefined>) {
  const props = { label, value: item, onChange };
  return scope.columns.length ? (
    <Choice {...props} options={plainly(scope.columns.map(({ name }) => name))} />
  ) : (
    <Text {...props} />
  );
}

const periods = Object.entries({ "": "as it is", year: "by year", month: "by month", week: "by week", day: "by day" });
const directions = Object.entries({ up: "ascending", down: "descending" });

export function KeyInputs({ label, item, scope, use, onChange }: Props<FormKey> & { use: "group" | "name" | "order" }) {
  const isTime = (column?: string) => /^(date|timestamp|$)/.test(typeOf(scope, column));
  return (
    <>
      <ColumnChoice
        label={`Column of ${label}`}
        item={item.column}
        scope={scope}
        onChange={(column = "") => onChange({ ...item, column, period: isTime(column) ? item.period : undefined })}
      />
      {(item.period || (use !== "order" && item.column && isTime(item.column))) && (
        <Choice
          label={`Period of ${label}`}
          options={periods}
          value={item.period}
          onChange={(period) => onChange({ ...item, period: period || undefined })}
        />
      )}
      {item.period && use === "group" && (
        <Text
          label={`Name of ${label}`}
          value={item.name ?? item.period}
          onChange={(name) => onChange({ ...item, name })}
        />
      )}
      {use === "order" && (
        <Choice
          label={`Order of ${label}`}
          options={directions}
          value={item.descending ? "down" : "up"}
          onChange={(direction) => onChange({ ...item, descending: direction === "down" })}
        />
      )}
    </>
  );
}

const aggregates = Object.entries({
  rows: "Number of rows",
  sum: "Sum of",
  avg: "Average of",
  median: "Median of",
  min: "Least of",
  max: "Greatest of",
  count: "Number of values in",
  countDistinct: "Number of different",
  stddev: "Standard deviation of",
  first: "First of",
  last: "Last of",
  list: "List of",
});

export const nameOfTotal = ({ aggregate, column }: FormTotal) =>
  aggregate === "rows" ? "count" : [aggregate, column].filter(Boolean).join("_");

export function TotalInputs({ label, item, scope, named, onChange }: Props<FormTotal> & { named?: boolean }) {
  // The name follows the choices until it is typed over.
  const change = (part: Partial<FormTotal>) =>
    onChange({
      ...item,
      ...part,
      name: item.name === nameOfTotal(item) ? nameOfTotal({ ...item, ...part }) : item.name,
    });
  return (
    <>
      <Choice
        label={`Kind of ${label}`}
        options={aggregates}
        value={item.aggregate}
        onChange={(aggregate) => change({ aggregate })}
      />
      {item.aggregate !== "rows" && (
        <ColumnChoice
          label={`Column of ${label}`}
          item={item.column}
          scope={scope}
          onChange={(column) => change({ column })}
        />
      )}
      {named && (
        <>
          <span>as</span>
          <Text label={`Name of ${label}`} value={item.name} onChange={(name) => onChange({ ...item, name })} />
        </>
      )}
    </>
  );
}

const comparisons = Object.entries({
  "==": "is",
  "!=": "is not",
  "<": "is less than",
  "<=": "is at most",
  ">": "is more than",
  ">=": "is at least",
  contains: "contains",
  startsWith: "starts with",
  endsWith: "ends with",
  empty: "is empty",
  notEmpty: "is not empty",
});

const operands = Object.entries({ value: "the value", column: "the column", parameter: "the parameter" });

export function TestInputs({ label, item, scope, onChange }: Props<FormTest>) {
  const { column, comparison, value, valueIs } = item;
  const operand = valueIs === "column" || valueIs === "parameter" ? valueIs : "value";
  const change = (part: Partial<FormTest>) => {
    const test = { ...item, ...part };
    if (test.valueIs === "column" || test.valueIs === "parameter") return onChange(test);
    // A code such as 007 must stay a text where its column is one.
    const type = typeOf(scope, test.column);
    const isText =
      /^[a-z]/.test(test.comparison) ||
      (type ? !["int", "decimal", "float", "bool"].includes(type) : /^0\d/.test(test.value ?? ""));
    onChange({ ...test, valueIs: isText ? "text" : "literal" });
  };
  const valueProps = { label: `Value of ${label}`, onChange: (value?: string) => change({ value }) };
  return (
    <>
      <ColumnChoice
        label={`Column of ${label}`}
        item={column}
        scope={scope}
        onChange={(column) => change({ column })}
      />
      <Choice
        label={`Comparison of ${label}`}
        options={comparisons}
        value={comparison}
        onChange={(comparison) => change({ comparison })}
      />
      {comparison !== "empty" && comparison !== "notEmpty" && (
        <>
          <Choice
            label={`Compared in ${label}`}
            options={operands}
            value={operand}
            onChange={(choice) =>
              change({ value: "", valueIs: choice === "column" || choice === "parameter" ? choice : undefined })
            }
          />
          {operand === "value" && <Text {...valueProps} value={value} />}
          {operand === "column" && <ColumnChoice {...valueProps} item={value} scope={scope} />}
          {operand === "parameter" && <Choice {...valueProps} options={plainly(scope.params)} value={value} />}
        </>
      )}
    </>
  );
}
