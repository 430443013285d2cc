import { createContext, useContext, useMemo, useState } from "react";
import { tableOf } from "../toml/value";
import type { Draft } from "./draft";
import type { OpenFile } from "./OpenFile";

/** What the previews and dialogs of one open workflow share. */
export interface Workspace {
  workflow: string;
  /** Values that previews and checks take in place of the defaults. */
  params: Record<string, string>;
  /** Changes whenever the parameters do, or a file beside the workflow has been written from here. */
  version: string;
  setParams: (params: Record<string, string>) => void;
  onFileWritten: () => void;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace() {
  const workspace = useContext(WorkspaceContext);
  if (!workspace) throw new Error("no workflow is open");
  return workspace;
}

/** Makes the workspace of a draft. A parameter that the draft no longer has is left out. */
export function useNewWorkspace(file: OpenFile, draft: Draft): Workspace {
  const [given, setParams] = useState<Record<string, string>>({});
  const [writes, setWrites] = useState(0);
  const declared = tableOf(draft.document?.get("params"));
  const kept = JSON.stringify(Object.fromEntries(Object.entries(given).filter(([name]) => declared.has(name))));
  return useMemo(
    () => ({
      workflow: file.name,
      params: JSON.parse(kept),
      version: `${writes} ${kept}`,
      setParams,
      onFileWritten() {
        setWrites((n) => n + 1);
        void file.edit([]); // checks the draft anew
      },
    }),
    [file, kept, writes],
  );
}
