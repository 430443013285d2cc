import type { Completion } from "@codemirror/autocomplete";
import type { Catalog, Column } from "../api/shapes";

/** The names that code in a node can use. */
export interface Scope {
  functions: Catalog["functions"];
  /** By handle. */
  tables: ReadonlyMap<string, Column[]>;
  columns: Column[];
  params: string[];
  /** A join's key is a column's name as it is, or else an expression. Its tests read a pair of rows. */
  reads?: "key" | "pair";
}

export const quote = (text: string) => JSON.stringify(text);

export const isBare = (name: string) => /^[A-Za-z_]\w*$/.test(name);
export const named = (names: Iterable<string>, type: string): Completion[] =>
  [...names].map((label) => ({ label, type }));
export const columnsOf = (columns: Column[] = []): Completion[] =>
  columns.map(({ name, type }) => ({ label: name, detail: type, type: "property", boost: 1 }));
