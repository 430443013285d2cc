import { useEffect, useMemo } from "react";
import { useCatalog } from "../api/catalog";
import type { Remark } from "../api/shapes";
import { CodeEditor } from "../code/CodeEditor";
import { asPlain, asSavedIn } from "../text/lineEnds";
import type { Draft } from "./draft";
import type { OpenFile } from "./OpenFile";

const pauseMs = 300;

/** The file itself. */
export function TextView({ file, draft, goTo }: { file: OpenFile; draft: Draft; goTo?: Remark }) {
  const { readOnly } = useCatalog();
  const { unsent } = file.current();
  useEffect(() => {
    if (!unsent) return;
    const timer = setTimeout(file.send, pauseMs);
    return () => clearTimeout(timer);
  }, [file, unsent]);
  const marks = useMemo(() => {
    const lines = asPlain(draft.text).split("\n");
    return draft.remarks.map((remark) => {
      const above = lines.slice(0, Math.max(0, remark.line - 1)).reduce((sum, line) => sum + [...line].length + 1, 0);
      const from = above + Math.max(0, remark.column - 1);
      return { ...remark, from, to: from + Math.max(1, remark.width) };
    });
  }, [draft]);
  return (
    <div className="text-view" onBlurCapture={file.send}>
      <CodeEditor
        {...{ readOnly, goTo }}
        label={`${file.name}.toml`}
        language="toml"
        value={asPlain(file.text)}
        remarks={unsent ? undefined : marks}
        steps={file}
        onChange={(text) => file.keep({ text: asSavedIn(draft.text, text) })}
      />
    </div>
  );
}
