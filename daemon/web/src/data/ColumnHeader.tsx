// biome-ignore-all lint/a11y/useSemanticElements: it is part of a grid that is no table element
// biome-ignore-all lint/a11y/useFocusableInteractive: its button and its edge take the focus
import { ArrowDown, ArrowUp } from "lucide-react";
import type { Column, View } from "../api/shapes";
import { classes, count } from "../ui/format";

export const isNumeric = ({ type }: Column) => ["int", "decimal", "float"].includes(type);

interface Props {
  column: Column & { index: number; left: number; width: number };
  profile?: Column;
  view: View;
  onView: (view: View) => void;
  onResize: (width: number) => void;
}

export function ColumnHeader({ column, profile, view, onView, onResize }: Props) {
  const { name, type, index, left, width } = column;
  const order = view.sortBy === name ? (view.descending ? "descending" : "ascending") : undefined;
  const next = { sortBy: order === "descending" ? undefined : name, descending: order === "ascending" || undefined };
  return (
    <div
      role="columnheader"
      aria-colindex={index + 2}
      aria-label={`${name} ${type}`}
      aria-sort={order}
      className={classes(isNumeric(column) && "numeric")}
      title={describe(profile ?? column)}
      style={{ left, width }}
    >
      <button type="button" aria-label={`Sort by ${name}`} onClick={() => onView({ ...view, ...next })}>
        {order && (order === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        {name}
        <small>{type}</small>
      </button>
      {profile && <Histogram column={profile} />}
      <hr
        tabIndex={0}
        aria-label={`Width of ${name}`}
        aria-orientation="vertical"
        aria-valuenow={Math.round(width)}
        aria-valuemax={4000}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget: edge, pointerId, clientX }) =>
          edge.hasPointerCapture(pointerId) && onResize(width + clientX - edge.getBoundingClientRect().right + 3)
        }
        onKeyDown={({ key }) => onResize(width + ({ ArrowRight: 40, ArrowLeft: -40 }[key] ?? 0))}
      />
    </div>
  );
}

function Histogram({ column: { histogram = [], commonest, nulls = 0, distinct = 0 } }: { column: Column }) {
  const tallest = Math.max(1, ...histogram);
  const nullNote = nulls ? `${nulls.toLocaleString("en")} null` : "";
  return (
    <span className="histogram" data-note={histogram.length ? nullNote : nullNote || count(distinct, "value")}>
      {histogram.map((rows, i) => (
        <i
          key={i}
          title={commonest && `${commonest[i]}: ${count(rows, "row")}`}
          style={{ height: rows && `${Math.max(10, (100 * rows) / tallest)}%` }}
        />
      ))}
    </span>
  );
}

function describe({ name, nulls, distinct, min, max }: Column) {
  return nulls === undefined
    ? name
    : `${name}\n${distinct} distinct, ${nulls} null${min === undefined ? "" : `\nfrom ${min} to ${max}`}`;
}
