import { useEffect, useMemo, useRef, useState } from "react";
import { messageOf } from "../api/client";
import type { Edit } from "../api/shapes";
import { readDraft } from "../editor/draft";
import type { OpenFile } from "../editor/OpenFile";
import { useWorkspace } from "../editor/workspace";
import type { Value } from "../toml/value";
import { settleNames } from "../ui/NameInput";
import { applied, type Change, recorded, toEdit } from "./changes";

const pauseMs = 250;

/**
 * A dialog's changes. They are checked as they are typed, and reach the draft together, as one step to undo, followed
 * by `lastEdits`. Only cancelling drops them: any other way out of the dialog, such as the browser's Back, keeps them.
 */
export function useTrial(file: OpenFile, lastEdits: Edit[] = []) {
  const [base] = useState(file.current().draft);
  const { version } = useWorkspace();
  const [firstVersion] = useState(version);
  const [changes, setChanges] = useState<readonly Change[]>([]);
  const [checked, setChecked] = useState({ draft: base, changes });
  const [error, setError] = useState<string>();
  const document = useMemo(() => changes.reduce<Value | undefined>(applied, base.document), [base, changes]);
  // A name is committed by the very key that closes the dialog, before anything is drawn again.
  const latest = useRef({ changes, lastEdits, isSettled: false });

  useEffect(() => {
    latest.current.lastEdits = lastEdits;
  });
  useEffect(() => {
    file.held = true;
    return () => {
      const { changes, lastEdits, isSettled } = latest.current;
      file.held = false;
      if (!isSettled && changes.length > 0) file.keep({ edits: changes.map(toEdit) });
      if (!isSettled && lastEdits.length > 0) void file.edit(lastEdits);
      void file.compareWithDisk();
    };
  }, [file]);
  useEffect(() => {
    if (changes.length === 0 && version === firstVersion) return;
    const stop = new AbortController();
    const check = () =>
      readDraft(file.name, base.text, changes.map(toEdit), stop.signal).then(
        (draft) => {
          setChecked({ draft, changes });
          setError(undefined);
        },
        (error) => stop.signal.aborted || setError(messageOf(error)),
      );
    const timer = setTimeout(check, pauseMs);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [file, base, changes, version, firstVersion]);

  return {
    document,
    /** The draft with the changes, as of the last pause in typing. */
    draft: checked.draft,
    isChecked: checked.changes === changes,
    error,
    change(change: Change) {
      latest.current.changes = recorded(latest.current.changes, change);
      setChanges(latest.current.changes);
    },
    cancel() {
      latest.current.isSettled = true;
    },
    /** Resolves to whether the draft took the changes. */
    async apply() {
      if (latest.current.isSettled || !settleNames()) return false;
      const edits = [...latest.current.changes.map(toEdit), ...lastEdits];
      latest.current.isSettled = true;
      if (edits.length === 0 || (await file.edit(edits))) return true;
      latest.current.isSettled = false;
      setError(file.current().error);
      file.dismiss("error");
      return false;
    },
  };
}

export type Trial = ReturnType<typeof useTrial>;
