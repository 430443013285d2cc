import { useState } from "react";
import { useCatalog } from "../api/catalog";
import { NewWorkflow } from "../home/NewWorkflow";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import type { OpenFile } from "./OpenFile";

export function Conflict({ file }: { file: OpenFile }) {
  const { readOnly } = useCatalog();
  const [open, setOpen] = useState<"comparison" | "copy">();
  const [{ text }, disk] = [file, file.current().saved];
  const close = () => setOpen(undefined);
  if (file.isDeleted) {
    return (
      <Notice tone="warning">
        <span className="grow">{file.name}.toml has been deleted or renamed on disk.</span>
        {!readOnly && (
          <button type="button" onClick={file.overrule}>
            Write it again
          </button>
        )}
      </Notice>
    );
  }
  return (
    <>
      <Notice tone="warning">
        <span className="grow">{file.name}.toml has changed on disk, in lines that you changed too.</span>
        <button type="button" onClick={() => setOpen("comparison")}>
          Compare
        </button>
        <button type="button" onClick={() => setOpen("copy")}>
          Save mine as a copy
        </button>
        <button type="button" onClick={file.overrule}>
          Save mine over it
        </button>
        <button type="button" onClick={file.takeDisk}>
          Load the file
        </button>
      </Notice>
      {open === "copy" && (
        <NewWorkflow copyOf={file.name} text={() => text} onCreated={file.takeDisk} onClose={close} />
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
