// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot hold only the cells that are in view
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and names its active cell
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys for its cells
import { type CSSProperties, type KeyboardEvent, useEffect, useEffectEvent, useId, useMemo, useState } from "react";
import type { Column, Page, Style, View } from "../api/shapes";
import { classes } from "../ui/format";
import { ColumnHeader, isNumeric } from "./ColumnHeader";
import { MarkedText } from "./MarkedText";
import type { Snapshot } from "./Snapshot";
import { useViewport } from "./useViewport";

export interface Cell {
  /** The row's number in the whole table, from 1. */
  number: number;
  column: number;
}

/** A cell by its place in the view. */
interface Place {
  row: number;
  column: number;
}

interface Props {
  snapshot: Snapshot;
  profiles?: Column[];
  /** A row to go to, in a view of all. */
  sought?: { number: number };
  onView: (view: View) => void;
  onAsk: (cell: Cell) => void;
  onError: (error: unknown) => void;
}

const rowHeight = 26;
const headerHeight = 58;
// Browsers cannot scroll an element much taller, so past this a pixel stands for more than one.
const tallest = 8_000_000;

function placeColumns({ columns, rows, rowCount }: Page, view: View, widths: ReadonlyMap<number, number>) {
  // The rows of a view keep their numbers, which may be longer than its count.
  const gutter = Math.max(String(rowCount).length, Object.keys(view).length && 8) * 8 + 34;
  let end = gutter;
  const placed = columns.map((column, index) => {
    const longest = Math.max(column.name.length * 1.2, 8, ...rows.map(({ cells }) => cells[index]?.length ?? 0));
    const width =
      widths.get(index) ?? Math.min(340, longest * 7.6 + (isNumeric(column) && rowCount > rows.length ? 48 : 24));
    end += width;
    return { ...column, index, left: end - width, width };
  });
  return { gutter, placed, end };
}

/** Draws only the rows and columns that are in view, and fetches pages as they are scrolled to. */
export function Grid({ snapshot, profiles, sought, onView, onAsk, onError }: Props) {
  const { rowCount } = snapshot.first;
  const [widths, setWidths] = useState<ReadonlyMap<number, number>>(new Map());
  const { gutter, placed, end } = useMemo(
    () => placeColumns(snapshot.first, snapshot.view, widths),
    [snapshot, widths],
  );
  const missesWidth = snapshot.view.only === "unmatched" ? 420 : 0;
  const [ref, view] = useViewport();
  const [active, setActive] = useState<Place>();
  const [fetching, setFetching] = useState(false);
  const id = useId();

  const fullHeight = headerHeight + rowCount * rowHeight;
  const scale = fullHeight > tallest ? (fullHeight - view.height) / (tallest - view.height) : 1;
  const top = view.top * scale;
  const first = Math.max(0, Math.floor(top / rowHeight));
  const rows = Array.from(
    { length: Math.max(0, Math.min(rowCount - first, Math.ceil(view.height / rowHeight))) },
    (_, i) => first + i,
  );
  const columns = placed.filter(
    ({ left, width }) => left + width > view.left - 300 && left < view.left + view.width + 300,
  );

  const missing = rows.find((row) => !snapshot.row(row));
  useEffect(() => {
    if (missing === undefined || fetching) return;
    setFetching(true);
    snapshot.load(missing).then(() => setTimeout(setFetching, 20, false), onError);
  }, [snapshot, missing, fetching, onError]);

  const start = useEffectEvent((number?: number) => {
    const row = number === undefined ? undefined : Math.max(0, Math.min(rowCount, number) - 1);
    setActive(row === undefined ? undefined : { row, column: 0 });
    ref.current?.scrollTo({ top: (Math.max(0, (row ?? 0) - 1) * rowHeight) / scale });
    if (row !== undefined && rowCount > 0) onAsk({ number: row + 1, column: 0 });
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each view starts at its top
  useEffect(() => start(sought?.number), [snapshot, sought]);

  function ask({ row, column }: Place) {
    const number = snapshot.row(row)?.number;
    if (number) onAsk({ number, column });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const { row, column } = active ?? { row: first, column: 0 };
    if (event.key === "Enter" && active) return ask(active);
    const page = Math.max(1, rows.length - 3);
    const far = event.ctrlKey || event.metaKey ? rowCount : 0;
    const moves: Record<string, [number, number]> = {
      ArrowUp: [-1 - far, 0],
      ArrowDown: [1 + far, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [-far, -column],
      End: [far, placed.length],
    };
    const move = active || far ? moves[event.key] : moves[event.key] && ([0, 0] as const);
    const to = move && placed[Math.max(0, Math.min(placed.length - 1, column + move[1]))];
    if (!move || !to || rowCount === 0) return;
    event.preventDefault();
    const cell = { row: Math.max(0, Math.min(rowCount - 1, row + move[0])), column: to.index };
    setActive(cell);
    const y = cell.row * rowHeight;
    ref.current?.scrollTo({
      top: Math.min(y, Math.max(top, y + rowHeight + headerHeight - view.height)) / scale,
      left: Math.min(to.left - gutter, Math.max(view.left, to.left + to.width - view.width)),
    });
  }

  return (
    <div
      ref={ref}
      className="grid"
      role="grid"
      tabIndex={0}
      aria-label="Rows. Enter asks a cell why."
      aria-rowcount={rowCount + 1}
      aria-colcount={placed.length + 1}
      aria-activedescendant={active && id}
      onKeyDown={onKeyDown}
    >
      <div style={{ width: end + missesWidth, height: Math.min(fullHeight, tallest) }}>
        <div className="window" style={{ height: Math.min(view.height, fullHeight) }}>
          <div role="row" className="header" aria-rowindex={1} style={{ height: headerHeight }}>
            <div role="columnheader" className="number" aria-label="Row" style={{ width: gutter }} />
            {columns.map((column) => (
              <ColumnHeader
                key={column.index}
                {...{ column, onView }}
                profile={profiles?.[column.index]}
                view={snapshot.view}
                onResize={(width) => setWidths(new Map(widths).set(column.index, Math.max(48, width)))}
              />
            ))}
          </div>
          {rows.map((row) => {
            const { number, cells, cut, nearMiss, styles, exceptions } = snapshot.row(row) ?? {};
            const level = ["error", "warning", "info"].find((level) =>
              exceptions?.some((text) => text.startsWith(level)),
            );
            return (
              <div
                key={row}
                role="row"
                aria-rowindex={row + 2}
                className={level}
                style={{ top: headerHeight + row * rowHeight - top }}
              >
                <div role="rowheader" className="number" title={exceptions?.join("\n")} style={{ width: gutter }}>
                  {level && <span role="img" aria-label={exceptions?.join("\n")} />}
                  {number}
                </div>
                {columns.map(({ index, left, width, ...column }) => {
                  const style = styles && Object.hasOwn(styles, column.name) ? styles[column.name] : undefined;
                  const isActive = active?.row === row && active.column === index;
                  return (
                    <div
                      key={index}
                      id={isActive ? id : undefined}
                      role="gridcell"
                      aria-colindex={index + 2}
                      aria-selected={isActive}
                      className={classes(
                        isNumeric(column) && "numeric",
                        cells?.[index] === null && "null",
                        style?.background && "filled",
                        style?.note && "noted",
                        cut?.includes(index) && "cut",
                      )}
                      title={style?.note ?? style?.numberFormat}
                      style={{ left, width, ...toCSS(style) }}
                      onClick={() => {
                        setActive({ row, column: index });
                        ask({ row, column: index });
                      }}
                    >
                      {cells?.[index] === null ? "null" : <MarkedText text={cells?.[index] ?? ""} />}
                    </div>
                  );
                })}
                {nearMiss && (
                  <div role="note" className="near-miss" style={{ left: end, width: missesWidth }}>
                    ≈ {nearMiss}
                  </div>
                )}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function toCSS(style?: Style): (CSSProperties & { "--fill"?: string }) | undefined {
  return (
    style && {
      color: style.color,
      "--fill": style.background,
      fontWeight: style.bold ? 700 : undefined,
      fontStyle: style.italic ? "italic" : undefined,
    }
  );
}
