import type { Advice, Page } from "../api/shapes";
import { count } from "../ui/format";
import { Notice } from "../ui/Notice";

export function Matching({ join: { left, right } }: { join: NonNullable<Page["join"]> }) {
  const share = ({ matched, rows }: typeof left) => `${matched.toLocaleString("en")} of ${rows.toLocaleString("en")}`;
  return ` · matched ${share(left)} left, ${share(right)} right`;
}

/** What a preview has found beside the rows: a better key, and the exceptions on the way. */
export function Findings({ profile, onApply }: { profile: Page; onApply?: (advice: Advice) => void }) {
  const { join, raised = [] } = profile;
  const best = join?.advice.toSorted((a, b) => b.matched - a.matched)[0];
  return (
    <>
      {best && (
        <Notice tone="info">
          <span>
            With the key <code>{best.left}</code>, {count(best.matched, "left row")} would match.
          </span>
          {onApply && (
            <button type="button" className="link" onClick={() => onApply(best)}>
              Use this key
            </button>
          )}
        </Notice>
      )}
      {raised.map(({ node, first, ...levels }) => (
        <details key={node} className="raised">
          <summary>
            {node} raised{" "}
            {(["error", "warning", "info"] as const)
              .flatMap((level) => (levels[level] ? count(levels[level], level === "info" ? "note" : level) : []))
              .join(", ")}
          </summary>
          {first.map(({ level, message }, i) => (
            <p key={i}>
              {level}: {message}
            </p>
          ))}
        </details>
      ))}
    </>
  );
}
