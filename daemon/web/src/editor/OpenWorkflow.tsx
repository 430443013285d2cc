import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useState } from "react";
import { messageOf } from "../api/client";
import { RunPage } from "../runs/RunPage";
import { sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Editor } from "./Editor";
import { OpenFile } from "./OpenFile";
import { openFiles } from "./openFiles";

export function OpenWorkflow({ name, runId, showProblems }: { name: string; runId?: string; showProblems: boolean }) {
  const [file, setFile] = useState(openFiles.get(name));
  const [error, setError] = useState<string>();
  useEffect(() => {
    document.title = `${name} · weft`;
    if (!file) return void OpenFile.open(name).then(setFile, (error) => setError(messageOf(error)));
    openFiles.set(name, file);
    void file.compareWithDisk();
    const timer = setInterval(() => document.hidden || file.compareWithDisk(), 2000);
    return () => clearInterval(timer);
  }, [name, file]);
  if (error && runId) return <RunPage workflow={name} runId={runId} />; // the history outlives the file
  if (error) {
    return (
      <Notice tone="error">
        {sentence(error)}. <a href="#/">Back to the workflows</a>
      </Notice>
    );
  }
  return <ReactFlowProvider>{file && <Editor {...{ file, runId, showProblems }} />}</ReactFlowProvider>;
}
