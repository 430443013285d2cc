import { csvFormatRows } from "d3-dsv";
import { isNumeric } from "./ColumnHeader";
import type { Snapshot } from "./Snapshot";

const pageRows = 1000;

// Where a spreadsheet would start a formula, whichever delimiter it goes by. An amount or a phone number is none.
const formulaStarts = /(^|[;\t,])(?=["\t\r]*(?:[=@]|[+-][\d().,%' -]*[^\d().,%' ;\t-]))/g;
const asText = (text: string) => text.replace(formulaStarts, "$1'");

/** Saves every row of a view, whole and in its order, as a CSV file. */
export async function download(snapshot: Snapshot) {
  const { columns, rowCount } = snapshot.first;
  const numeric = columns.map(isNumeric);
  const parts = [new Blob(["\ufeff", csvFormatRows([columns.map(({ name }) => asText(name))]), "\n"])];
  for (let offset = 0; offset < rowCount; offset += pageRows) {
    const { rows } = await snapshot.page({ ...snapshot.view, offset, limit: pageRows, whole: true });
    const texts = rows.map(({ cells }) => cells.map((cell, i) => (numeric[i] ? (cell ?? "") : asText(cell ?? ""))));
    parts.push(new Blob([csvFormatRows(texts), "\n"]));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = `${snapshot.owner}.csv`;
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}
