import { X } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useRef, useState } from "react";
import { useCatalog } from "../api/catalog";
import { textOf } from "../toml/value";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { NameInput } from "../ui/NameInput";
import { ColumnType } from "./ColumnType";
import { readCopiedCells } from "./clipboard";
import { cellsOf, nameOf, type Sheet, withCells, withColumn, withNames, withoutColumn, writtenKind } from "./sheet";

const rowsAtOnce = 50;
const header = -1;

interface Props {
  sheet: Sheet;
  isMistaken: (row: number, column: string) => boolean;
  onChange: (sheet: Sheet) => void;
  onRemoveRow: (at: number) => void;
}

export function SheetGrid({ sheet, isMistaken, onChange, onRemoveRow }: Props) {
  const { readOnly } = useCatalog();
  const names = sheet.columns.map(nameOf);
  // What the file has in quotes stays text, even once every cell looks like a number.
  const [texts] = useState(() => new Set(names.filter((name) => writtenKind(cellsOf(sheet, name)) === "text")));
  const [shown, setShown] = useState(rowsAtOnce);
  const body = useRef<HTMLTableSectionElement>(null);
  const spare = (size: number, least: number) => [...Array(readOnly ? size : Math.max(least, size + 1)).keys()];
  const [columns, rows] = [spare(names.length, 3), spare(Math.min(shown, sheet.rows.length), 3)];

  const handlers = (row: number, column: number) => ({
    onPaste(event: ClipboardEvent) {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n]/.test(text)) return;
      event.preventDefault();
      const block = readCopiedCells(text);
      const named = row === header ? withNames(sheet, column, block.shift() ?? []) : sheet;
      // The workflow would expand a ${…} in a cell.
      const cells = block.map((row) => row.map((cell) => cell.replaceAll("${", () => "$${")));
      onChange(withCells(named, Math.max(0, row), column, cells, texts));
    },
    onKeyDown(event: KeyboardEvent) {
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step === undefined || event.shiftKey) return;
      event.preventDefault();
      body.current?.rows[row + step]?.querySelectorAll("textarea")[column]?.focus();
    },
  });
  function rename(column: number, name: string) {
    if (texts.delete(names[column] ?? "")) texts.add(name);
    onChange(withNames(sheet, column, [name]));
  }

  return (
    <>
      <div className="sheet">
        <table aria-label="Table">
          <thead>
            <tr>
              <th />
              {columns.map((i) => (
                <td key={i} {...handlers(header, i)}>
                  <NameInput
                    label={`Name of column ${i + 1}`}
                    placeholder="column"
                    value={names[i] ?? ""}
                    problem={(name) =>
                      name ? names.includes(name) && `There is a column ${name} already` : "It needs a name"
                    }
                    onCommit={(name) => rename(i, name)}
                  />
                </td>
              ))}
            </tr>
            <tr>
              <th />
              {sheet.columns.map((column, i) => (
                <td key={i} className="type">
                  <ColumnType
                    number={i + 1}
                    column={column}
                    written={writtenKind(cellsOf(sheet, nameOf(column)))}
                    onChange={(changed) => {
                      texts.delete(nameOf(column));
                      onChange(withColumn(sheet, i, changed));
                    }}
                  />
                  <IconButton
                    icon={X}
                    label={`Remove column ${i + 1}`}
                    onClick={() => onChange(withoutColumn(sheet, i))}
                  />
                </td>
              ))}
            </tr>
          </thead>
          <tbody ref={body}>
            {rows.map((row) => (
              <tr key={row}>
                <th>{row + 1}</th>
                {columns.map((i) => (
                  <td key={i} {...handlers(row, i)}>
                    <textarea
                      rows={1}
                      spellCheck={false}
                      aria-label={`Row ${row + 1}, column ${i + 1}`}
                      aria-invalid={isMistaken(row, names[i] ?? "")}
                      value={i < names.length ? textOf(sheet.rows[row]?.get(names[i] ?? "")) : ""}
                      onChange={(event) => onChange(withCells(sheet, row, i, [[event.target.value]], texts))}
                    />
                  </td>
                ))}
                <th>
                  {row < sheet.rows.length && (
                    <IconButton icon={X} label={`Remove row ${row + 1}`} onClick={() => onRemoveRow(row)} />
                  )}
                </th>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="row">
        {sheet.rows.length > rows.length && (
          <button type="button" className="link" onClick={() => setShown(shown + 4 * rowsAtOnce)}>
            Show more of the {count(sheet.rows.length, "row")}
          </button>
        )}
        {names.length > 0 && !readOnly && (
          <button
            type="button"
            className="link"
            onClick={() => {
              texts.clear();
              onChange({ columns: [], rows: [] });
            }}
          >
            Clear the table
          </button>
        )}
      </div>
    </>
  );
}
