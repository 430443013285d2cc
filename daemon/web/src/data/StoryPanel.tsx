import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { messageOf } from "../api/client";
import type { Row, Story } from "../api/shapes";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { Onward } from "./Fates";
import type { Cell } from "./Grid";
import { MarkedText } from "./MarkedText";
import type { Snapshot } from "./Snapshot";
import { type Trail, trailOf } from "./trail";

interface Props {
  snapshot: Snapshot;
  cell: Cell;
  onTrail?: (trail?: Trail) => void;
  onClose: () => void;
}

export function StoryPanel({ snapshot, cell: { number: row, column }, onTrail, onClose }: Props) {
  const [{ story, error }, setAnswer] = useState<{ story?: Story; error?: string }>({});
  const [whole, setWhole] = useState<Row>();
  const name = snapshot.first.columns[column]?.name ?? "";
  useEffect(() => {
    const stop = new AbortController();
    setAnswer({});
    snapshot.why(row, name, undefined, stop.signal).then(
      (story) => setAnswer({ story }),
      (error) => stop.signal.aborted || setAnswer({ error: messageOf(error) }),
    );
    snapshot.whole(row, stop.signal).then(setWhole, () => {}); // the story has the same error
    return () => stop.abort();
  }, [snapshot, row, name]);
  useEffect(() => {
    onTrail?.(story && trailOf(story));
    return () => onTrail?.();
  }, [story, onTrail]);
  const showMore = (cut: Story) =>
    snapshot.why(row, name, cut.more).then(
      ({ causes = [] }) => setAnswer(({ story }) => ({ story: story && replaced(story, cut, causes) })),
      (error) => setAnswer(({ story }) => ({ story, error: messageOf(error) })),
    );
  const text = whole?.number === row ? (whole.cells[column] ?? "") : "";
  return (
    <section className="story" aria-label="Why">
      <div className="row">
        <h2 className="grow">
          Why {name} of row {row.toLocaleString("en")}{" "}
          {story && (
            <>
              is <code>{show(story.value)}</code>
            </>
          )}
        </h2>
        <IconButton icon={X} label="Close the story" onClick={onClose} />
      </div>
      {(text.length > 30 || /[^!-~ ]|^ | $/.test(text)) && (
        <figure aria-label="The whole cell">
          <MarkedText text={text} keepsLines />
        </figure>
      )}
      <Notice tone="error">{error}</Notice>
      <Notice tone="warning">{story?.problem}</Notice>
      {story?.exceptions?.map((text, i) => (
        <Notice key={i} tone="warning">
          {text}
        </Notice>
      ))}
      {story ? <Steps steps={story.causes} onMore={showMore} /> : !error && <p className="help">Tracing…</p>}
      <footer>
        <Onward key={row} snapshot={snapshot} row={row} />
      </footer>
    </section>
  );
}

function replaced(story: Story, cut: Story, rest: Story[]): Story {
  if (!story.causes) return story;
  return { ...story, causes: story.causes.flatMap((cause) => (cause === cut ? rest : [replaced(cause, cut, rest)])) };
}

const sideRoles = ["key", "test", "before", "row"];

function Steps({ steps, onMore }: { steps?: Story[]; onMore: (cut: Story) => void }) {
  if (!steps) return null;
  return (
    <ul>
      {steps.map((step, i) => (
        <li key={i} className={step.kind}>
          {step.column !== undefined && (
            <div>
              {sideRoles.includes(step.role ?? "") && <span className="badge">{step.role}</span>}{" "}
              <strong>{step.column}</strong> = <code>{show(step.value)}</code>{" "}
              <span className="help">in {step.node}</span>
            </div>
          )}
          <div className="told" title={step.at}>
            {step.kind === "share" && <span className="badge">share</span>}{" "}
            {step.more ? (
              <button type="button" className="link" onClick={() => onMore(step)}>
                {step.text}
              </button>
            ) : (
              step.text
            )}
            {step.old !== undefined && `, in place of ${show(step.old)}`}
          </div>
          <Steps steps={step.causes} onMore={onMore} />
        </li>
      ))}
    </ul>
  );
}

const show = (value: unknown) => JSON.stringify(value ?? null).replace(/\{"digits":"([^"]*)"\}/g, "$1");
