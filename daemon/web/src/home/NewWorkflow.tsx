import { useState } from "react";
import { call, workflowPath } from "../api/client";
import { goTo } from "../route";
import { FormDialog } from "../ui/FormDialog";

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
  return (
    <FormDialog
      heading={heading}
      verb="Create"
      onSubmit={() => createWorkflow(name.trim().replace(/\.toml$/, ""), text)}
      onClose={onClose}
    >
      <label className="field">
        <span className="label">Name</span>
        <input required placeholder="nightly-prices" value={name} onChange={(event) => setName(event.target.value)} />
      </label>
      <p className="help">It is saved as {name.trim() || "NAME"}.toml in the workflows folder.</p>
    </FormDialog>
  );
}
