/**
 * Reads the cells that a spreadsheet has copied. Only tabs and line breaks part them. A spreadsheet quotes a cell only
 * for a tab, a line break or a quote in it, so any other quotes are part of the text.
 */
export function readCopiedCells(copied: string): string[][] {
  const text = copied.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const rows: string[][] = [[]];
  const field = /(?:"((?:[^"]|"")*)"(?=[\t\n]|$)|[^\t\n]*)([\t\n]|$)/y;
  for (let end: string | undefined = "\t"; end; ) {
    const [whole = "", quoted = "", after = ""] = field.exec(text) ?? [];
    rows
      .at(-1)
      ?.push(/[\t\n"]/.test(quoted) ? quoted.replaceAll('""', '"') : whole.slice(0, whole.length - after.length));
    if (after === "\n") rows.push([]);
    end = after;
  }
  // A cell that starts with a quote, and a later one that ends with one, can pass for a single quoted cell.
  const plain = text.split("\n").map((line) => line.split("\t"));
  const isEven = (cells: string[][]) => cells.every((row) => row.length === cells[0]?.length);
  return !isEven(rows) && isEven(plain) ? plain : rows;
}
