import { BaseEdge, type Edge, type EdgeProps, getBezierPath, getSmoothStepPath, Position } from "@xyflow/react";
import { memo } from "react";

/** Wires between the same two ports each have their own bend, so that none hides another. */
export type WireEdge = Edge<{ label: string; bend: number }>;

const longestLabel = 18;

type Ends = Parameters<typeof getBezierPath>[0];

function pathOf(ends: Ends, bend = 0): [path: string, labelX: number, labelY: number, ...number[]] {
  if (ends.sourcePosition === Position.Bottom) return getSmoothStepPath({ ...ends, borderRadius: 14, offset: 32 });
  if (bend === 0) return getBezierPath(ends);
  const [x, y] = [(ends.sourceX + ends.targetX) / 2, (ends.sourceY + ends.targetY) / 2 + bend * 44];
  const [toMiddle] = getBezierPath({ ...ends, targetX: x, targetY: y });
  const [fromMiddle] = getBezierPath({ ...ends, sourceX: x, sourceY: y });
  return [toMiddle + fromMiddle, x, y];
}

function Line({ data, ...ends }: EdgeProps<WireEdge>) {
  const [path, x, y] = pathOf(ends, data?.bend);
  const label = data?.label ?? "";
  const shown = label.length > longestLabel ? `${label.slice(0, longestLabel - 1)}…` : label;
  const width = shown.length * 6.7 + 12; // its font has a fixed width, which saves measuring each label
  return (
    <>
      <BaseEdge path={path} />
      <g className="wire-label">
        <rect x={x - width / 2} y={y - 9} width={width} height={18} rx={9} />
        <text x={x} y={y}>
          {shown}
        </text>
      </g>
    </>
  );
}

export const WireLine = memo(Line);
