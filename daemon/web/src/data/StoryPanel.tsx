import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { messageOf } from "../api/client";
import type { Story } from "../api/shapes";
import type { Draft } from "../editor/draft";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import type { Cell } from "./Grid";
import type { Snapshot } from "./Snapshot";
import { type Trail, trailOf } from "./trail";

interface Props {
  snapshot: Snapshot;
  cell: Cell;
  draft: Draft;
  onTrail?: (trail?: Trail) => void;
  onClose: () => void;
}

export function StoryPanel({ snapshot, cell: { row, column }, draft, onTrail, onClose }: Props) {
  const [{ story, error }, setAnswer] = useState<{ story?: Story; error?: string }>({});
  const name = snapshot.first.columns[column]?.name ?? "";
  useEffect(() => {
    const stop = new AbortController();
    setAnswer({});
    snapshot.why(row, name, undefined, stop.signal).then(
      (story) => setAnswer({ story }),
      (error) => stop.signal.aborted || setAnswer({ error: messageOf(error) }),
    );
    return () => stop.abort();
  }, [snapshot, row, name]);
  useEffect(() => {
    onTrail?.(story && trailOf(story, draft));
    return () => onTrail?.();
  }, [story, draft, onTrail]);
  const showMore = (cut: Story) =>
    snapshot.why(row, name, cut.more).then(
      ({ causes = [] }) => setAnswer(({ story }) => ({ story: story && replaced(story, cut, causes) })),
      (error) => setAnswer(({ story }) => ({ story, error: messageOf(error) })),
    );
  return (
    <section className="story" aria-label="Why">
      <div className="row">
        <h2 className="grow">
          Why {name} of row {(row + 1).toLocaleString("en")}{" "}
          {story && (
            <>
              is <code>{show(story.value)}</code>
            </>
          )}
        </h2>
        <IconButton icon={X} label="Close the story" onClick={onClose} />
      </div>
      <Notice tone="error">{error}</Notice>
      <Notice tone="warning">{story?.problem}</Notice>
      {story?.exceptions?.map((text, i) => (
        <Notice key={i} tone="warning">
          {text}
        </Notice>
      ))}
      {story ? <Steps steps={story.causes} onMore={showMore} /> : !error && <p className="help">Tracing…</p>}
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
