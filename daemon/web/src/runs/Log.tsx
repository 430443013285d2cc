import { useLayoutEffect, useRef } from "react";
import type { LogLine } from "../api/shapes";

const mostLogLines = 1000;

export function Log({ lines }: { lines: LogLine[] }) {
  const ref = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && lines.length) ref.current?.scrollTo(0, ref.current.scrollHeight);
  }, [lines]);
  return (
    <div
      ref={ref}
      className="log"
      role="log"
      aria-label="Log"
      onScroll={({ currentTarget: box }) => {
        following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 30;
      }}
    >
      {lines.length === 0 && <div className="help">Nothing was logged.</div>}
      {lines.length > mostLogLines && (
        <div className="help">Earlier lines are left out; weft logs prints them all.</div>
      )}
      {lines.slice(-mostLogLines).map(({ time, level, message, attributes: { node, ...rest } = {} }, i) => (
        <div key={i} className={level}>
          <time>{new Date(time).toLocaleTimeString([], { hour12: false })}</time> {node && <b>{node} </b>}
          {message.trimEnd()}
          <span className="help">{Object.entries(rest).map(([key, value]) => ` ${key}=${value}`)}</span>
        </div>
      ))}
    </div>
  );
}
