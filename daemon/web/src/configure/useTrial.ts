import { useEffect, useMemo, useState } from "react";
import { messageOf } from "../api/client";
import type { Edit } from "../api/shapes";
import { readDraft } from "../editor/draft";
import type { OpenFile } from "../editor/OpenFile";
import type { Value } from "../toml/value";
import { applied, type Change, recorded, toEdit } from "./changes";

const pauseMs = 250;

/** A dialog's changes. They are checked as they are typed, and reach the draft together, as one step to undo. */
export function useTrial(file: OpenFile) {
  const [base] = useState(file.current().draft);
  const [changes, setChanges] = useState<readonly Change[]>([]);
  const [checked, setChecked] = useState({ draft: base, changes });
  const [error, setError] = useState<string>();
  const document = useMemo(() => changes.reduce<Value | undefined>(applied, base.document), [base, changes]);

  useEffect(() => {
    file.held = true;
    return () => {
      file.held = false;
    };
  }, [file]);
  useEffect(() => {
    if (changes.length === 0) return;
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
  }, [file, base, changes]);

  return {
    document,
    /** The draft with the changes, as of the last pause in typing. */
    draft: checked.draft,
    isChecked: checked.changes === changes,
    error,
    change: (change: Change) => setChanges((old) => recorded(old, change)),
    /** Resolves to whether the draft took the changes. */
    async apply(more: Edit[] = []) {
      const edits = [...changes.map(toEdit), ...more];
      if (edits.length === 0 || (await file.edit(edits))) return true;
      setError(file.current().error);
      file.dismissError();
      return false;
    },
  };
}

export type Trial = ReturnType<typeof useTrial>;
