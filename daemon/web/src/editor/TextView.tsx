import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useCatalog } from "../api/catalog";
import { CodeEditor } from "../code/CodeEditor";
import type { Draft } from "./draft";
import type { OpenFile } from "./OpenFile";

const pauseMs = 300;

/** The file itself. The editor ends lines with \n, so a file that has \r\n gets those back. */
export function TextView({ file, draft }: { file: OpenFile; draft: Draft }) {
  const { readOnly } = useCatalog();
  const [typed, setTyped] = useState<string>();
  const unsent = useRef<string>(undefined);
  const text = draft.text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const send = () => {
    const sent = unsent.current;
    if (sent === undefined) return;
    unsent.current = undefined;
    const mark = draft.text.startsWith("\uFEFF") ? "\uFEFF" : "";
    void file.retype(mark + (draft.text.includes("\r\n") ? sent.replaceAll("\n", "\r\n") : sent)).then((taken) => {
      if (taken) setTyped((now) => (now === sent ? undefined : now));
      else unsent.current ??= sent;
    });
  };
  const sendAfterPause = useEffectEvent(send);
  useEffect(() => {
    file.held = typed !== undefined;
    const timer = setTimeout(sendAfterPause, pauseMs);
    return () => {
      clearTimeout(timer);
      file.held = false;
    };
  }, [file, typed]);
  const marks = useMemo(() => {
    const lines = text.split("\n");
    return draft.remarks.map((remark) => {
      const from =
        [...lines.slice(0, Math.max(0, remark.line - 1)).join("\n")].length +
        (remark.line > 1 ? 1 : 0) +
        remark.column -
        1;
      return { ...remark, from: Math.max(0, from), to: from + Math.max(1, remark.width) };
    });
  }, [text, draft.remarks]);
  return (
    <div className="text-view" onBlurCapture={send}>
      <CodeEditor
        label={`${file.name}.toml`}
        language="toml"
        value={typed ?? text}
        remarks={typed === undefined ? marks : undefined}
        readOnly={readOnly}
        onChange={(text) => {
          unsent.current = text;
          setTyped(text);
        }}
      />
    </div>
  );
}
