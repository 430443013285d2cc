import "./sheet.css";
import { csvParseRows } from "d3-dsv";
import { useState } from "react";
import type { Setting } from "../api/shapes";
import { AddButton, Fields, Labelled, Remarks } from "../configure/Field";
import { useSetting } from "../configure/form";
import { type Path, startsWith, tableOf, textOf } from "../toml/value";
import { SheetGrid } from "./SheetGrid";
import { needsColumns, readSheet, type Sheet, withCells, withNames } from "./sheet";

const csvSettings = ["delimiter", "decimalMark", "thousandsMark", "dateFormat"];

export function StaticData({ settings, path }: { settings: Setting[]; path: Path }) {
  const { value, setIn, allRemarks } = useSetting(path);
  const rows = useSetting([...path, "rows"]);
  const node = tableOf(value);
  const [hadColumns] = useState(node.has("columns"));
  const sheet = readSheet(node);
  const write = (changed: Sheet) => {
    setIn(
      ["columns"],
      changed.columns.length > 0 && (hadColumns || needsColumns(changed)) ? changed.columns : undefined,
    );
    rows.set(changed.rows);
  };
  if (!sheet) {
    const [names = [], ...cells] = csvParseRows(textOf(node.get("csv")).trim());
    const isPlainCSV =
      names.length > 0 &&
      cells.every((row) => row.length === names.length) &&
      !csvSettings.some((key) => node.has(key));
    const toGrid = () => {
      setIn(["csv"]);
      write(withCells(withNames({ columns: [], rows: [] }, 0, names), 0, 0, cells, new Set()));
    };
    return (
      <>
        <Fields
          settings={settings.filter(({ name }) => !node.has("csv") || (name !== "rows" && name !== "columns"))}
          path={path}
          first={0}
        />
        {isPlainCSV && <AddButton text="Turn it into a grid" onClick={toGrid} />}
      </>
    );
  }
  const remarks = allRemarks.filter((remark) =>
    ["rows", "columns"].some((key) => startsWith(remark.path, [...path, key])),
  );
  const mistaken = remarks.map((remark) => remark.path.slice(path.length).join("\n"));
  return (
    <Labelled label="Table" help="Type into it, or paste cells from a spreadsheet. The first row names the columns.">
      <SheetGrid
        sheet={sheet}
        isMistaken={(row, name) => mistaken.includes(`rows\n${row}\n${name}`)}
        onChange={write}
        onRemoveRow={(at) => {
          rows.remove(at);
          write({ ...sheet, rows: sheet.rows.toSpliced(at, 1) });
        }}
      />
      <Remarks remarks={remarks} />
    </Labelled>
  );
}
