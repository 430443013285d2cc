import { useEffect, useState } from "react";
import { hasStatus, messageOf } from "../api/client";
import type { Page, View } from "../api/shapes";
import { count } from "../ui/format";
import { Notice } from "../ui/Notice";
import { MissingRowPanel } from "./Fates";
import { type Cell, Grid } from "./Grid";
import { GridTools } from "./GridTools";
import type { Snapshot } from "./Snapshot";
import { StoryPanel } from "./StoryPanel";
import type { Trail } from "./trail";

interface Props {
  snapshot: Snapshot;
  profile?: Page;
  view: View;
  onView: (view: View) => void;
  onTrail?: (trail?: Trail) => void;
  onError: (error: unknown) => void;
}

const isPlain = (view: View) => Object.values(view).every((part) => part === undefined);

/** The grid of a snapshot, with its tools and the panel beside it. Give it a key for each snapshot. */
export function Table({ snapshot, profile, view, onView, onTrail, onError }: Props) {
  const [seen, setSeen] = useState<{ for?: View; rows?: Snapshot; error?: string }>({});
  const [panel, setPanel] = useState<Cell | "missing">();
  const [sought, setSought] = useState<{ number: number }>();
  useEffect(() => {
    if (isPlain(view)) return;
    const stop = new AbortController();
    snapshot.seenAs(view, stop.signal).then(
      (rows) => setSeen({ for: view, rows }),
      (error) => {
        if (hasStatus(error, 410)) onError(error);
        else if (!stop.signal.aborted) setSeen({ for: view, error: messageOf(error) });
      },
    );
    return () => stop.abort();
  }, [snapshot, view, onError]);
  const rows = isPlain(view) ? snapshot : (seen.rows ?? snapshot);
  const isLoading = !isPlain(view) && seen.for !== view;

  function change(to: View) {
    if (to.side !== view.side) setPanel(undefined);
    setSought(undefined);
    onView(to);
  }
  function goTo(number: number) {
    change({});
    setSought({ number });
  }
  const close = () => setPanel(undefined);
  return (
    <>
      <GridTools
        {...{ profile, view }}
        snapshot={rows}
        onView={change}
        onGoTo={goTo}
        onSeek={() => setPanel("missing")}
      />
      <Notice tone="warning">{!isPlain(view) && !isLoading && seen.error && <pre>{seen.error}</pre>}</Notice>
      {rows !== snapshot && (
        <p className="help view-count" role="status">
          {count(rows.first.rowCount, "row")} {rows.first.of && `of ${rows.first.of.replace(/\.out$/, "")} `}in this
          view{" "}
          <button type="button" className="link" onClick={() => change({})}>
            Show all
          </button>
        </p>
      )}
      <div className="rows-body" aria-busy={isLoading}>
        <Grid
          key={rows.view.side}
          snapshot={rows}
          profiles={rows.view.side ? undefined : profile?.columns}
          {...{ sought, onError }}
          onView={change}
          onAsk={setPanel}
        />
        {panel === "missing" ? (
          <MissingRowPanel snapshot={snapshot} onGoTo={goTo} onClose={close} />
        ) : (
          panel && <StoryPanel snapshot={rows} cell={panel} onTrail={onTrail} onClose={close} />
        )}
      </div>
    </>
  );
}
