import { query } from "../api/client";
import { usePolled } from "../api/usePolled";
import { linkTo, linkToActivity } from "../route";
import { Bar } from "../ui/Bar";
import { moment } from "../ui/format";
import { Notice } from "../ui/Notice";

const pageEntries = 50;

interface Entry {
  id: number;
  time: string;
  actor: string;
  action: string;
  workflow?: string;
  run?: string;
  detail?: string;
}

/** Who did what, the latest first. */
export function Activity({ filter: { workflow, actor, before } }: { filter: Parameters<typeof linkToActivity>[0] }) {
  const limit = String(pageEntries + 1);
  const { value: entries, error } = usePolled<Entry[]>(`/activity${query({ workflow, actor, before, limit })}`, 3000);
  return (
    <>
      <Bar title={["Activity", workflow && `of ${workflow}`, actor && `by ${actor}`].filter(Boolean).join(" ")} />
      <main className="home">
        <Notice tone="error">{error}</Notice>
        <ul className="history activity card" aria-label="Activity">
          {entries?.slice(0, pageEntries).map((entry) => (
            <li key={entry.id}>
              <span className="badge">{entry.action}</span>
              <span>
                {entry.workflow && <a href={linkTo(entry.workflow, entry.run)}>{entry.workflow}</a>}{" "}
                <span className="help">{entry.detail}</span>
              </span>
              <a href={linkToActivity({ workflow, actor: entry.actor })}>{entry.actor}</a>
              <time className="help">{moment(entry.time)}</time>
            </li>
          ))}
          {entries?.length === 0 && <li className="help">Nothing yet.</li>}
        </ul>
        <nav className="row" aria-label="Pages">
          {(before || workflow || actor) && <a href={linkToActivity({})}>All the latest</a>}
          <span className="grow" />
          {entries && entries.length > pageEntries && (
            <a href={linkToActivity({ workflow, actor, before: String(entries[pageEntries - 1]?.id) })}>Older</a>
          )}
        </nav>
      </main>
    </>
  );
}
