import { useEffect, useMemo, useState } from "react";
import { messageOf } from "../api/client";
import type { Edit } from "../api/shapes";
import { readDraft, setOrDelete } from "../editor/draft";
import type { OpenFile } from "../editor/OpenFile";
import { fingerprint, get, type Path, put, tableOf, type Value } from "../toml/value";

const pauseMs = 250;

/**
 * A dialog's changes to the table at a path. They are checked as they are typed, and reach the draft together,
 * as one step to undo.
 */
export function useTrial(file: OpenFile, root: Path) {
  const [base] = useState(file.current().draft);
  const [document, setDocument] = useState<Value | undefined>(base.document);
  const [checked, setChecked] = useState({ draft: base, document });
  const [error, setError] = useState<string>();
  const [rootPath] = useState(root);
  const edits = useMemo(() => {
    const [old, now] = [tableOf(get(base.document, rootPath)), tableOf(get(document, rootPath))];
    return [...new Set([...old.keys(), ...now.keys()])]
      .filter((key) => old.get(key) !== now.get(key) && fingerprint(old.get(key)) !== fingerprint(now.get(key)))
      .map((key) => setOrDelete([...rootPath, key], now.get(key)));
  }, [base, document, rootPath]);

  useEffect(() => {
    file.held = true;
    return () => {
      file.held = false;
    };
  }, [file]);
  useEffect(() => {
    if (document === base.document) return;
    const stop = new AbortController();
    const check = () =>
      readDraft(file.name, base.text, edits, stop.signal).then(
        (draft) => {
          setChecked({ draft, document });
          setError(undefined);
        },
        (error) => stop.signal.aborted || setError(messageOf(error)),
      );
    const timer = setTimeout(check, pauseMs);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [file, base, edits, document]);

  return {
    document,
    /** The draft with the changes, as of the last pause in typing. */
    draft: checked.draft,
    isChecked: checked.document === document,
    error,
    set: (path: Path, value?: Value) => setDocument((old) => put(old, path, value)),
    /** Resolves to whether the draft took the changes. */
    async apply(more: Edit[] = []) {
      if (edits.length + more.length === 0 || (await file.edit([...edits, ...more]))) return true;
      setError(file.current().error);
      file.dismissError();
      return false;
    },
  };
}

export type Trial = ReturnType<typeof useTrial>;
