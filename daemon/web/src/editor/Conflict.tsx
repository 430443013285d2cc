import { useState } from "react";
import type { SavedFile } from "../api/shapes";
import { NewWorkflow } from "../home/NewWorkflow";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import type { OpenFile } from "./OpenFile";

export function Conflict({ file, disk }: { file: OpenFile; disk: SavedFile }) {
  const [open, setOpen] = useState<"comparison" | "copy">();
  const { text } = file.current().draft;
  const close = () => setOpen(undefined);
  if (!disk.version) {
    return (
      <Notice tone="warning">
        <span className="grow">{file.name}.toml has been deleted on disk.</span>
        <button type="button" onClick={() => file.takeDisk().then(file.save)}>
          Write it again
        </button>
      </Notice>
    );
  }
  return (
    <>
      <Notice tone="warning">
        <span className="grow">{file.name}.toml has changed on disk, so your changes cannot be saved over it.</span>
        <button type="button" onClick={() => setOpen("comparison")}>
          Compare
        </button>
        <button type="button" onClick={() => setOpen("copy")}>
          Save mine as a copy
        </button>
        <button type="button" onClick={file.takeDisk}>
          Load the file
        </button>
      </Notice>
      {open === "copy" && (
        <NewWorkflow heading="Save a copy" suggestion={`${file.name}-copy`} text={text} onClose={close} />
      )}
      {open === "comparison" && (
        <Dialog label="Both versions" className="comparison" onClose={close}>
          <div className="halves">
            <Version heading="Yours" text={text} other={disk.text} />
            <Version heading="On disk" text={disk.text} other={text} />
          </div>
          <footer>
            <button type="button" onClick={close}>
              Close
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}

/** Marks each line that the other version lacks. */
function Version({ heading, text, other }: { heading: string; text: string; other: string }) {
  const shared = new Set(other.split(/\r?\n/));
  return (
    <section aria-label={heading}>
      <h3>{heading}</h3>
      <pre>
        {text.split(/\r?\n/).map((line, i) => (shared.has(line) ? `${line}\n` : <mark key={i}>{`${line}\n`}</mark>))}
      </pre>
    </section>
  );
}
