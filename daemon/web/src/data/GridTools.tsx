import { ChevronDown, ChevronUp, Download } from "lucide-react";
import { useState } from "react";
import type { Page, View } from "../api/shapes";
import { Choice } from "../ui/Choice";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { useAction } from "../ui/useAction";
import { download } from "./download";
import type { Snapshot } from "./Snapshot";

interface Props {
  snapshot: Snapshot;
  profile?: Page;
  view: View;
  onView: (view: View) => void;
  /** Takes a row's number in the whole table. */
  onGoTo: (number: number) => void;
  onSeek: () => void;
}

const pickedRows = new Map<string, Pick<View, "only" | "side">>([
  ["All rows", {}],
  ["With an exception", { only: "exceptions" }],
  ["Left, with no match", { only: "unmatched", side: "left" }],
  ["Right, with no match", { only: "unmatched", side: "right" }],
  ["Left, with a repeated key", { only: "repeated", side: "left" }],
  ["Right, with a repeated key", { only: "repeated", side: "right" }],
]);

export function GridTools({ snapshot, profile, view, onView, onGoTo, onSeek }: Props) {
  const saving = useAction();
  const offered = [...pickedRows].filter(([, { only, side }]) =>
    side ? profile?.join : !only || profile?.exceptionRows,
  );
  return (
    <div className="row grid-tools">
      <Typed label="Search" value={view.search} onEnter={(search) => onView({ ...view, search })} />
      <Typed label="Filter" hint="qty > 5" value={view.where} onEnter={(where) => onView({ ...view, where })} />
      {offered.length > 1 && (
        <Choice
          label="Show"
          options={offered.map(([name]) => [name, name] as const)}
          value={offered.find(([, { only, side }]) => only === view.only && side === view.side)?.[0]}
          onChange={(name) => onView({ search: view.search, ...pickedRows.get(name) })}
        />
      )}
      <Typed
        label="Go to row"
        onEnter={(text = "") => /^[\d,]+$/.test(text) && onGoTo(Number(text.replaceAll(",", "")))}
      />
      {!!profile?.exceptionRows && <ExceptionSteps {...{ snapshot, onGoTo }} total={profile.exceptionRows} />}
      <span className="help grow" role="alert">
        {saving.error}
      </span>
      <button type="button" className="link" onClick={onSeek}>
        Find a missing row
      </button>
      <IconButton
        icon={Download}
        label="Download these rows"
        disabled={saving.busy}
        onClick={() => saving.act(() => download(snapshot))}
      />
    </div>
  );
}

/** An input that counts once Enter is pressed or it is emptied, since each change may read millions of rows. */
function Typed(props: { label: string; hint?: string; value?: string; onEnter: (text?: string) => unknown }) {
  const { label, hint, value, onEnter } = props;
  return (
    <input
      key={value}
      type="search"
      aria-label={label}
      placeholder={hint ? `${label}, as in ${hint}` : label}
      defaultValue={value}
      // biome-ignore lint/a11y/noAutofocus: it keeps the focus when its value is taken up
      autoFocus={document.activeElement?.ariaLabel === label}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && onEnter(currentTarget.value || undefined)}
      onChange={({ target }) => target.value === "" && value !== undefined && onEnter()}
    />
  );
}

function ExceptionSteps({ snapshot, total, onGoTo }: Pick<Props, "snapshot" | "onGoTo"> & { total: number }) {
  const [at, setAt] = useState<number>();
  const [error, setError] = useState<string>();
  function step(by: number) {
    const offset = ((at ?? Math.min(0, -by)) + by + total) % total;
    setAt(offset);
    snapshot.page({ only: "exceptions", offset, limit: 1 }).then(
      ({ rows: [row] }) => row && onGoTo(row.number),
      ({ message }) => setError(message),
    );
  }
  return (
    <>
      <span className="badge warning" role="status" aria-label="Exceptions">
        {error ?? `${at === undefined ? "" : `${at + 1} of `}${count(total, "row")} with an exception`}
      </span>
      <IconButton icon={ChevronUp} label="Previous exception" onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label="Next exception" onClick={() => step(1)} />
    </>
  );
}
