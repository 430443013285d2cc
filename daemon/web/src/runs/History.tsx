import { query } from "../api/client";
import { type Run, statuses, type Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { linkTo, linkToHistory } from "../route";
import { Bar } from "../ui/Bar";
import { Choice } from "../ui/Choice";
import { briefly, duration, moment } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Ticking } from "../ui/Ticking";
import { CancelButton } from "./RunButtons";
import { runTime } from "./RunStrip";

const pageRuns = 50;

type Filter = Parameters<typeof linkToHistory>[0];

/** Every run, the latest first. The filter and the page are in the address, so that Back leads to the page before. */
export function History({ filter: { workflow, status, before } }: { filter: Filter }) {
  const {
    value: runs,
    error,
    refresh,
  } = usePolled<Run[]>(`/runs${query({ workflow, status, before, limit: String(pageRuns + 1) })}`, 2000);
  const workflows = usePolled<Workflow[]>("/workflows", 30_000).value ?? [];
  const link = (change: Filter) => linkToHistory({ workflow, status, ...change });
  const choice = (key: "workflow" | "status", value: string | undefined, all: readonly string[]) => (
    <Choice
      label={`Filter by ${key}`}
      options={[["", `Any ${key}`], ...all.map((one) => [one, one] as const)]}
      value={value}
      onChange={(chosen) => location.assign(link({ [key]: chosen }))}
    />
  );
  return (
    <>
      <Bar title="History" />
      <main className="home">
        <Notice tone="error">{error}</Notice>
        <div className="row wrap">
          {choice(
            "workflow",
            workflow,
            workflows.map(({ name }) => name),
          )}
          {choice("status", status, statuses)}
        </div>
        <ul className="history card" aria-label="Runs">
          {runs?.slice(0, pageRuns).map((run) => (
            <li key={run.id}>
              <span className={`status ${run.status}`}>{run.status}</span>
              <a href={linkTo(run.workflow, run.id)}>
                <strong>{run.workflow}</strong> for{" "}
                {moment(run.scheduledAt, workflows.find(({ name }) => name === run.workflow)?.schedule?.timezone)}
              </a>
              <span className="help">
                by {run.startedBy}
                {run.startedAt && <Ticking text={() => ` · ${duration(runTime(run))}`} />}
              </span>
              <div className="row">{!run.endedAt && <CancelButton run={run} onAsked={refresh} />}</div>
              {run.message && <span className="help cause">{briefly(run.message)}</span>}
            </li>
          ))}
          {runs?.length === 0 && <li className="help">There is no such run.</li>}
        </ul>
        <nav className="row" aria-label="Pages">
          {before && <a href={link({})}>Latest runs</a>}
          <span className="grow" />
          {runs && runs.length > pageRuns && <a href={link({ before: runs[pageRuns - 1]?.id })}>Older runs</a>}
        </nav>
      </main>
    </>
  );
}
