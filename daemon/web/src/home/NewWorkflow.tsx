import { useState } from "react";
import { call, workflowPath } from "../api/client";
import { goTo } from "../route";
import { Dialog } from "../ui/Dialog";
import { sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

interface Props {
  heading: string;
  suggestion?: string;
  text: string;
  onClose: () => void;
}

export async function createWorkflow(name: string, text: string) {
  await call("PUT", workflowPath(name, "/file"), { text, version: "" });
  goTo(name);
}

/** Asks for a name, saves the text under it, and opens it. */
export function NewWorkflow({ heading, suggestion = "", text, onClose }: Props) {
  const [name, setName] = useState(suggestion);
  const { act, busy, error } = useAction();
  return (
    <Dialog label={heading} className="small" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void act(() => createWorkflow(name.trim().replace(/\.toml$/, ""), text));
        }}
      >
        <h2>{heading}</h2>
        <label className="field">
          <span className="label">Name</span>
          <input required placeholder="nightly-prices" value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        <p className="help">It is saved as {name.trim() || "NAME"}.toml in the workflows folder.</p>
        <Notice tone="error">{error && sentence(error)}</Notice>
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={busy}>
            Create
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
