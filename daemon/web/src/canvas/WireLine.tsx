import { BaseEdge, type Edge, type EdgeProps, getBezierPath, getSmoothStepPath, Position } from "@xyflow/react";
import { memo } from "react";

export type WireEdge = Edge<{ label: string }>;

const longestLabel = 18;

function Line({ data, ...ends }: EdgeProps<WireEdge>) {
  const [path, x, y] =
    ends.sourcePosition === Position.Bottom
      ? getSmoothStepPath({ ...ends, borderRadius: 14, offset: 32 })
      : getBezierPath(ends);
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
