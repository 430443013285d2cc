// Static data as a grid. Each change returns another sheet, in which the cells that it does not touch are as they were.
import {
  freeName,
  isList,
  isLiteral,
  isNumber,
  isTable,
  Literal,
  listOf,
  makeTable,
  type Table,
  tableOf,
  textOf,
  type Value,
} from "../toml/value";

/** A column is an entry of the setting `columns`, which has at least its name. */
export interface Sheet {
  columns: Table[];
  rows: Table[];
}

export const nameOf = (column?: Table) => textOf(column?.get("name"));
export const cellsOf = ({ rows }: Sheet, name: string) =>
  rows.flatMap((row) => (row.has(name) ? [row.get(name) as Value] : []));
const keysOf = (rows: Table[]) => [...new Set(rows.flatMap((row) => [...row.keys()]))];

/** Returns nothing if a grid could not show the table as it is. */
export function readSheet(node: Table): Sheet | undefined {
  const [written = [], declared = []] = [node.get("rows"), node.get("columns")];
  const isFlat = (row: Value) => isTable(row) && [...row.values()].every((cell) => !isList(cell) && !isTable(cell));
  if (node.has("csv") || ![written, declared].every((list) => isList(list) && list.every(isFlat))) return undefined;
  const [rows, columns] = [listOf(written).map(tableOf), listOf(declared).map(tableOf)];
  const others = keysOf(rows).filter((name) => !columns.some((column) => nameOf(column) === name));
  return { rows, columns: [...columns, ...others.map((name) => makeTable({ name }))] };
}

/** Whether the rows alone would give other columns than the sheet has. Names that differ only in case would become one. */
export function needsColumns({ columns, rows }: Sheet) {
  const [names, keys] = [columns.map(nameOf), keysOf(rows)];
  return (
    columns.some((column, i) => column.size > 1 || names[i] !== keys[i]) ||
    new Set(names.map((name) => name.trim().toLowerCase())).size < names.length
  );
}

function kindOf(text: string) {
  if (text === "true" || text === "false") return "bool";
  return /^\d{4}-/.test(text) ? (text.length > 10 ? "time" : "date") : "number";
}

/** The type that a column's values give it, when it has none of its own. */
export function writtenKind(cells: Value[]) {
  const kinds = new Set(cells.map((cell) => (cell instanceof Literal ? kindOf(cell.text) : "text")));
  return kinds.size > 1 ? "text" : [...kinds][0];
}

/** Writes a column's cells as its type wants them. With no type they are all numbers, dates or bools if they can be, and else all texts. */
function retyped(sheet: Sheet, column: Table): Sheet {
  const name = nameOf(column);
  const type = textOf(column.get("type"));
  const isComma = column.get("decimalMark") === ",";
  const asLiteral = (cell: Value) => {
    const isPlain = typeof cell === "string" && isLiteral(cell) && !(isComma && isNumber(cell) && cell.includes("."));
    return isPlain ? new Literal(cell) : cell;
  };
  const isText = type ? type === "text" : writtenKind(cellsOf(sheet, name).map(asLiteral)) === "text";
  const rows = sheet.rows.map((row) => {
    const cell = row.get(name);
    return cell === undefined ? row : new Map(row).set(name, isText ? textOf(cell) : asLiteral(cell));
  });
  return { ...sheet, rows };
}

export function withColumn(sheet: Sheet, at: number, column: Table): Sheet {
  return retyped({ ...sheet, columns: sheet.columns.with(at, column) }, column);
}

export function withoutColumn({ columns, rows }: Sheet, at: number): Sheet {
  const name = nameOf(columns[at]);
  return {
    columns: columns.toSpliced(at, 1),
    rows: rows.map((row) => new Map([...row].filter(([key]) => key !== name))),
  };
}

/** Names the columns from one on, and adds those that are missing. A blank or repeated name is shown as it will be. */
export function withNames(sheet: Sheet, left: number, given: string[]): Sheet {
  const old = sheet.columns.map(nameOf);
  const names = old.map((name, i) => (i >= left && i < left + given.length ? undefined : name));
  for (let i = 0; i < left + given.length; i++) {
    const wanted = given[i - left] || `column_${i + 1}`;
    names[i] ??= freeName(wanted, (name) => names.includes(name) || (name !== given[i - left] && given.includes(name)));
  }
  const renames = new Map(old.map((name, i) => [name, names[i] ?? name]));
  return {
    columns: names.map((name = "", i) => new Map(sheet.columns[i]).set("name", name)),
    rows: sheet.rows.map((row) => new Map([...row].map(([key, cell]) => [renames.get(key) ?? key, cell]))),
  };
}

/** Puts a block of texts in the rows from `top` on. In the columns named in `texts`, each stays a text whatever it looks like. */
export function withCells(
  sheet: Sheet,
  top: number,
  left: number,
  block: string[][],
  texts: ReadonlySet<string>,
): Sheet {
  const right = left + block.reduce((most, row) => Math.max(most, row.length), 0);
  const { columns } = withNames(
    { ...sheet, rows: [] },
    sheet.columns.length,
    Array(Math.max(0, right - sheet.columns.length)).fill(""),
  );
  const names = columns.map(nameOf);
  const rows = Array.from({ length: Math.max(sheet.rows.length, top + block.length) }, (_, i): Table => {
    const [row = new Map(), typed] = [sheet.rows[i], block[i - top]];
    if (!typed) return row;
    const changed = new Map(row);
    for (const [j, text] of typed.entries()) {
      if (text) changed.set(names[left + j], text);
      else changed.delete(names[left + j]);
    }
    const hasNewKey = [...changed.keys()].some((key) => !row.has(key));
    return hasNewKey ? new Map([...changed].sort(([a], [b]) => names.indexOf(a) - names.indexOf(b))) : changed;
  });
  // Emptying the last row takes it away again.
  while (rows.length > top && rows.length <= top + block.length && rows.at(-1)?.size === 0) rows.pop();
  return columns
    .slice(left, right)
    .filter((column) => column.has("type") || !texts.has(nameOf(column)))
    .reduce(retyped, { columns, rows });
}
