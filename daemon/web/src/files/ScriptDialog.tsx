import "./files.css";
import { useEffect, useState } from "react";
import { call, hasStatus, messageOf, query, workflowPath } from "../api/client";
import type { SavedFile } from "../api/shapes";
import { CodeEditor } from "../code/CodeEditor";
import type { Scope } from "../code/scope";
import { openScripts } from "../editor/openFiles";
import { useWorkspace } from "../editor/workspace";
import { asPlain, asSavedIn } from "../text/lineEnds";
import { merge } from "../text/merge";
import { Dialog } from "../ui/Dialog";
import { sentence } from "../ui/format";
import { useAction } from "../ui/useAction";

/** One that is not there yet is empty. */
const read = (address: string) =>
  call<SavedFile>("GET", address).catch((error) => {
    if (hasStatus(error, 404)) return { text: "", version: "" };
    throw error;
  });

/** Edits a script's file, which is saved apart from the workflow. What is typed is kept until it is saved or given up. */
export function ScriptDialog({ path, scope, onClose }: { path: string; scope: Scope; onClose: () => void }) {
  const { workflow, onFileWritten } = useWorkspace();
  const address = workflowPath(workflow, `/script${query({ path })}`);
  const [script, setScript] = useState(openScripts.get(address));
  const [unreadable, setUnreadable] = useState<string>();
  const { act, busy, error } = useAction();
  useEffect(() => {
    if (!openScripts.has(address))
      read(address).then(
        ({ text }) => setScript({ base: text, text }),
        (error) => setUnreadable(messageOf(error)),
      );
  }, [address]);
  function change(text: string) {
    if (!script) return;
    const changed = { ...script, text: asSavedIn(script.base, text) };
    setScript(changed);
    if (changed.text === script.base) openScripts.delete(address);
    else openScripts.set(address, changed);
  }
  function close() {
    if (openScripts.has(address) && !confirm(`Drop your changes to ${path}?`)) return;
    openScripts.delete(address);
    onClose();
  }
  const save = () =>
    act(async () => {
      if (!script) return;
      const disk = await read(address);
      const { text, clashes } = merge(script.base, script.text, disk.text);
      if (clashes && !confirm(`${path} has changed on disk, in lines that you changed too. Save yours over those?`))
        return;
      await call("PUT", address, { text, version: disk.version });
      openScripts.delete(address);
      onFileWritten();
      onClose();
    });
  return (
    <Dialog label={`Edit ${path}`} className="script" onClose={close} onSave={save}>
      <h2>{path}</h2>
      {script && (
        <CodeEditor
          label={path}
          language="javascript"
          value={asPlain(script.text)}
          scope={scope}
          readOnly={false}
          onChange={change}
        />
      )}
      <footer>
        <span className="remark grow" role="status">
          {sentence(error ?? unreadable ?? "")}
        </span>
        <span className="help">The next run uses it as soon as it is saved.</span>
        <button type="button" onClick={close}>
          Close
        </button>
        <button type="button" className="primary" disabled={busy || !script} onClick={save}>
          Save the script
        </button>
      </footer>
    </Dialog>
  );
}
