import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useState } from "react";
import { messageOf } from "../api/client";
import { sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Editor } from "./Editor";
import { OpenFile } from "./OpenFile";

// A file with changes that are not saved stays open while other pages are looked at.
const opened = new Map<string, OpenFile>();

addEventListener("beforeunload", (event) => {
  if ([...opened.values()].some((file) => file.isDirty || file.held)) event.preventDefault();
});

export const hasUnsavedChanges = (name: string) => opened.get(name)?.isDirty === true;

export function OpenWorkflow({ name, runId }: { name: string; runId?: string }) {
  const [file, setFile] = useState(hasUnsavedChanges(name) ? opened.get(name) : undefined);
  const [error, setError] = useState<string>();
  useEffect(() => {
    document.title = `${name} · weft`;
    if (!file) return void OpenFile.open(name).then(setFile, (error) => setError(messageOf(error)));
    opened.set(name, file);
    const timer = setInterval(() => document.hidden || file.compareWithDisk(), 2000);
    return () => clearInterval(timer);
  }, [name, file]);
  if (error) {
    return (
      <Notice tone="error">
        {sentence(error)}. <a href="#/">Back to the workflows</a>
      </Notice>
    );
  }
  return <ReactFlowProvider>{file && <Editor file={file} runId={runId} />}</ReactFlowProvider>;
}
