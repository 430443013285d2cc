import { type ReactNode, useState } from "react";
import { Segmented } from "../ui/Segmented";

export type Tab = "Data" | "Runs" | "Problems";

interface Props {
  tab: Tab;
  problems: number;
  onTab: (tab: Tab) => void;
  children: ReactNode;
}

const leastHeight = 42;

/** The panel under the canvas, whose edge can be dragged. */
export function Drawer({ tab, problems, onTab, children }: Props) {
  const [height, setHeight] = useState(Math.round(innerHeight * 0.36));
  const resize = (to: number) => setHeight(Math.max(leastHeight, Math.min(innerHeight - 160, to)));
  return (
    <div className="drawer" style={{ height }}>
      <hr
        tabIndex={0}
        aria-label="Height of the panel"
        aria-valuenow={height}
        aria-valuemax={innerHeight}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && resize(innerHeight - event.clientY)
        }
        onKeyDown={(event) => resize(height + ({ ArrowUp: 40, ArrowDown: -40 }[event.key] ?? 0))}
      />
      <Segmented<Tab>
        label="Panel"
        options={["Data", "Runs", "Problems"]}
        value={tab}
        show={(option) => (option === "Problems" && problems ? `Problems (${problems})` : option)}
        onChange={onTab}
      />
      {children}
    </div>
  );
}
