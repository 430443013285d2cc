import { useState } from "react";
import { call, workflowPath } from "../api/client";
import { openFiles } from "../editor/openFiles";
import { useMe } from "../people/session";
import { goTo } from "../route";
import { FormDialog } from "../ui/FormDialog";

export async function createWorkflow(name: string, text: string, isCopy = false) {
  await call(isCopy ? "POST" : "PUT", workflowPath(name, "/file"), isCopy ? { text } : { text, version: "" });
  openFiles.delete(name);
  goTo(name);
}

export const asName = (typed: string) => typed.trim().replace(/\.toml$/, "");

export function NameField({ name, onChange }: { name: string; onChange: (name: string) => void }) {
  return (
    <label className="field">
      <span className="label">Name</span>
      <input required placeholder="nightly-prices" value={name} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

interface Props {
  copyOf?: string;
  text?: () => Promise<string> | string;
  onCreated?: () => void;
  onClose: () => void;
}

/** Asks for a name, saves the text under it, and opens it. */
export function NewWorkflow({ copyOf, text, onCreated, onClose }: Props) {
  const folder = useMe().grants.find(({ role }) => role === "editor")?.folder;
  const [name, setName] = useState(copyOf ? `${copyOf}-copy` : folder ? `${folder}/` : "");
  return (
    <FormDialog
      heading={copyOf ? `Copy ${copyOf}` : "New workflow"}
      verb="Create"
      onSubmit={async () => createWorkflow(asName(name), (await text?.()) ?? "", copyOf !== undefined).then(onCreated)}
      onClose={onClose}
    >
      <NameField name={name} onChange={setName} />
      <p className="help">
        It is saved as {asName(name) || "NAME"}.toml in the workflows folder.
        {copyOf && " It starts paused, since it still writes where the original does."}
      </p>
    </FormDialog>
  );
}
