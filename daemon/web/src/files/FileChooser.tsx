import "./files.css";
import { File, Folder, FolderUp, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { hasStatus, query, send, workflowPath } from "../api/client";
import type { FolderEntry } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { useWorkspace } from "../editor/workspace";
import { Dialog } from "../ui/Dialog";
import { count, sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

const mostListed = 1000;

/** Picks a file at or under the workflow's folder, or uploads one to there. */
export function FileChooser({ onChoose, onClose }: { onChoose: (path: string) => void; onClose: () => void }) {
  const { workflow, onFileWritten } = useWorkspace();
  const [steps, setSteps] = useState<string[]>([]);
  const [holding, setHolding] = useState("");
  const listing = usePolled<FolderEntry[]>(
    workflowPath(workflow, `/folder${query({ path: steps.join("/"), holding })}`),
    5000,
  );
  const { act, busy, error } = useAction();
  const picker = useRef<HTMLInputElement>(null);
  const pathOf = (name: string) => [...steps, name].join("/");
  const open = (folder: string[]) => {
    setSteps(folder);
    setHolding("");
  };
  const choose = (name: string) => {
    onChoose(pathOf(name));
    onClose();
  };
  async function upload(file: globalThis.File) {
    const put = (replace?: "true") =>
      send("PUT", workflowPath(workflow, `/folder${query({ path: pathOf(file.name), replace })}`), file);
    const written = await put().catch(async (refusal) => {
      if (!hasStatus(refusal, 409)) throw refusal;
      return confirm(`Replace ${pathOf(file.name)}, which is there already?`) && put("true");
    });
    if (!written) return;
    onFileWritten();
    choose(file.name);
  }
  return (
    <Dialog label="Choose a file" className="small chooser" onClose={onClose}>
      <h2>{steps.length > 0 ? `${steps.join("/")}/` : "The workflow's folder"}</h2>
      <input
        type="search"
        aria-label="Search files"
        placeholder="Search"
        value={holding}
        onChange={(event) => setHolding(event.target.value)}
      />
      <div className="files">
        {steps.length > 0 && (
          <button type="button" onClick={() => open(steps.slice(0, -1))}>
            <FolderUp /> Up
          </button>
        )}
        {listing.value?.map(({ name, isFolder, bytes }) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            onClick={() => (isFolder ? open([...steps, name]) : choose(name))}
          >
            {isFolder ? <Folder /> : <File />} <span className="grow">{name}</span>
            {!isFolder && <span className="help">{count(bytes, "byte")}</span>}
          </button>
        ))}
        {listing.value?.length === 0 && <p className="blank">There is no such file here.</p>}
        {listing.value?.length === mostListed && <p className="blank">There may be more. Search for them.</p>}
      </div>
      <Notice tone="error">{sentence(error ?? listing.error ?? "")}</Notice>
      <footer>
        <input
          ref={picker}
          type="file"
          aria-label="File to upload"
          hidden
          onChange={({ target }) => {
            const [file] = target.files ?? [];
            target.value = "";
            if (file) void act(() => upload(file));
          }}
        />
        <button type="button" disabled={busy} onClick={() => picker.current?.click()}>
          <Upload /> {busy ? "Uploading…" : "Upload to here"}
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
