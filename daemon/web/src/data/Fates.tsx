import { X } from "lucide-react";
import { useState } from "react";
import type { Destination, Drop, Fates } from "../api/shapes";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import type { Snapshot } from "./Snapshot";

const mostListed = 10;

function Drops({ drops }: { drops: Drop[] }) {
  return drops.map(({ node, text, at }, i) => (
    <li key={i} className="told" title={at}>
      In <strong>{node}</strong>: {text}
    </li>
  ));
}

const others = (rows: number[]) => (rows.length > mostListed ? ` and ${count(rows.length - mostListed, "other")}` : "");

/** Follows a row to each output. */
export function Onward({ snapshot, row }: { snapshot: Snapshot; row: number }) {
  const [destinations, setDestinations] = useState<Destination[]>();
  const { act, busy, error } = useAction();
  if (!destinations)
    return (
      <>
        <button type="button" disabled={busy} onClick={() => act(() => snapshot.onward(row).then(setDestinations))}>
          Where did this row go?
        </button>
        <Notice tone="error">{error}</Notice>
      </>
    );
  return (
    <ul aria-label="Where it went">
      {destinations.length === 0 && (
        <li className="told">No output takes rows from here, though one may look them up.</li>
      )}
      {destinations.map(({ output, rows, drops, problem }) => (
        <li key={output}>
          <strong>{output}</strong>{" "}
          {rows.length
            ? `has it in row ${rows.slice(0, mostListed).join(", ")}${others(rows)}`
            : !problem && "lacks it"}
          <ul>
            <Drops drops={drops} />
            {problem && <li className="told">{problem}</li>}
          </ul>
        </li>
      ))}
    </ul>
  );
}

interface Props {
  snapshot: Snapshot;
  onGoTo: (number: number) => void;
  onClose: () => void;
}

/** Follows the sources' rows that pass a test to this table. */
export function MissingRowPanel({ snapshot, onGoTo, onClose }: Props) {
  const [{ fates, error }, setAnswer] = useState<{ fates?: Fates; error?: string }>({});
  return (
    <section className="story" aria-label="Missing row">
      <div className="row">
        <h2 className="grow">Find a row that should be here</h2>
        <IconButton icon={X} label="Close the search" onClick={onClose} />
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          setAnswer({});
          snapshot.lost(String(new FormData(event.currentTarget).get("test"))).then(
            (fates) => setAnswer({ fates }),
            ({ message }) => setAnswer({ error: message }),
          );
        }}
      >
        <input
          name="test"
          className="grow"
          aria-label="Test"
          placeholder="A test of its source, as in id == 7"
          required
        />
        <button type="submit">Find</button>
      </form>
      <Notice tone="warning">{error && <pre>{error}</pre>}</Notice>
      <ul>
        {fates?.rows.map(({ origin, rows, drops }, i) => (
          <li key={i}>
            {origin.unit} {origin.number} of {origin.source}
            <ul>
              <Drops drops={drops} />
              {rows.length > 0 && (
                <li>
                  It is here, in
                  {rows.slice(0, mostListed).map((row) => (
                    <button key={row} type="button" className="link" onClick={() => onGoTo(row)}>
                      row {row}
                    </button>
                  ))}
                  {others(rows)}
                </li>
              )}
            </ul>
          </li>
        ))}
      </ul>
      {fates && fates.matched > fates.rows.length && (
        <p className="help">These are the first of {count(fates.matched, "row")} that pass the test.</p>
      )}
    </section>
  );
}
