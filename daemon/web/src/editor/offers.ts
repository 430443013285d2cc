import type { Form, Spec } from "../api/shapes";
import { makeTable, type Table } from "../toml/value";

/** A node that the palette can add. */
export interface Offer {
  name: string;
  help: string;
  spec: Spec;
  form?: Form["kind"];
  settings: Table;
}

const forms = [
  ["filter", "Keeps the rows that pass some tests.", "filterRows(true)"],
  ["sort", "Puts the rows in order.", "sortBy()"],
  ["summarize", "Groups the rows, and gives totals, counts and averages.", "summarize(count = count())"],
  ["pivot", "Turns a column's values into columns, with a total in each cell.", 'pivot(prop(""), count())'],
] as const;

/** Each type, and the formulas that have a form. */
export function offersOf(types: Spec[]): Offer[] {
  return types.flatMap((spec) => [
    ...(spec.type === "formula" ? forms : []).map(([form, help, formula]) => ({
      ...{ help, spec, form },
      name: form,
      settings: makeTable({ type: spec.type, formula }),
    })),
    { name: spec.type, help: spec.help, spec, settings: makeTable({ type: spec.type }) },
  ]);
}
