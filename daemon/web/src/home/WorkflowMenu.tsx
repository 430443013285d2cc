import { useState } from "react";
import { useCatalog } from "../api/catalog";
import { call, workflowPath } from "../api/client";
import type { SavedFile, Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { hasUnsavedChanges, openFiles } from "../editor/openFiles";
import { useMay } from "../people/session";
import { linkTo, linkToActivity, linkToHistory, useRoute } from "../route";
import { BackfillDialog } from "../runs/BackfillDialog";
import { FormDialog } from "../ui/FormDialog";
import { Menu } from "../ui/Menu";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import { asName, NameField, NewWorkflow } from "./NewWorkflow";

interface Props {
  workflow: Workflow;
  onChange: () => void;
}

type Opened = "Backfill" | "Rename" | "Copy" | "Delete";

/** What can be done to a workflow as a whole, on Home and in the editor alike. */
export function WorkflowMenu({ workflow, onChange }: Props) {
  const { readOnly } = useCatalog();
  const { name, paused, schedule } = workflow;
  const [mayOperate, mayEdit] = [useMay("operator", name), useMay("editor", name) && !readOnly];
  const [opened, setOpened] = useState<Opened>();
  const { act, busy, error } = useAction();
  const props = { workflow, onChange, onClose: () => setOpened(undefined) };
  const offered: Opened[] = [
    ...(schedule && mayOperate ? (["Backfill"] as const) : []),
    ...(mayEdit ? (["Rename", "Copy", "Delete"] as const) : []),
  ];
  const togglePause = () => act(() => call("POST", workflowPath(name, paused ? "/resume" : "/pause")).then(onChange));
  const text = async () =>
    hasUnsavedChanges(name)
      ? (openFiles.get(name)?.text ?? "")
      : (await call<SavedFile>("GET", workflowPath(name, "/file"))).text;
  return (
    <>
      <Notice tone="error">{error}</Notice>
      <Menu label={`More for ${name}`}>
        <a href={linkToHistory({ workflow: name })}>History</a>
        <a href={linkToActivity({ workflow: name })}>Activity</a>
        {mayOperate && (
          <button type="button" disabled={busy} onClick={togglePause}>
            {paused ? "Resume" : "Pause"}
          </button>
        )}
        {offered.map((dialog) => (
          <button key={dialog} type="button" onClick={() => setOpened(dialog)}>
            {dialog}…
          </button>
        ))}
      </Menu>
      {opened === "Backfill" && <BackfillDialog {...props} />}
      {opened === "Rename" && <RenameDialog {...props} />}
      {opened === "Copy" && <NewWorkflow copyOf={name} text={text} onClose={props.onClose} />}
      {opened === "Delete" && <DeleteDialog {...props} />}
    </>
  );
}

/** The workflows whose alert, trigger or call names one. */
function useDependents(name: string) {
  const all = usePolled<Workflow[]>("/workflows", 10_000).value ?? [];
  const names = ({ alert, triggers, calls }: Workflow) =>
    alert === name || calls?.includes(name) || triggers?.after?.some(({ workflow }) => workflow === name);
  return all
    .filter(names)
    .map((other) => other.name)
    .join(", ");
}

function RenameDialog({ workflow: { name, triggers }, onChange, onClose }: Props & { onClose: () => void }) {
  const [typed, setTyped] = useState(name);
  const isOpen = useRoute().workflow === name;
  const dependents = useDependents(name);
  async function rename() {
    if (hasUnsavedChanges(name)) throw new Error("It has changes that are not saved. Save or undo them first.");
    await call("POST", workflowPath(name, "/rename"), { name: asName(typed) });
    for (const gone of [name, asName(typed)]) openFiles.delete(gone);
    if (isOpen) location.replace(linkTo(asName(typed)));
    else onChange();
  }
  return (
    <FormDialog
      heading={`Rename ${name}`}
      verb="Rename"
      disabled={asName(typed) === name}
      onSubmit={rename}
      onClose={onClose}
    >
      <NameField name={typed} onChange={setTyped} />
      <p className="help">
        Its history, state and tests go with it.
        {dependents && ` The files that name it are changed too: ${dependents}.`}
      </p>
      <Notice tone="warning">
        {triggers?.webhook && "Its webhook's address has the name in it, so senders must be given the new one."}
      </Notice>
    </FormDialog>
  );
}

function DeleteDialog({ workflow: { name }, onChange, onClose }: Props & { onClose: () => void }) {
  const isOpen = useRoute().workflow === name;
  const dependents = useDependents(name);
  async function remove() {
    await call("DELETE", workflowPath(name, "/file"));
    openFiles.delete(name);
    if (isOpen) location.replace("#/");
    else onChange();
  }
  return (
    <FormDialog heading={`Delete ${name}?`} verb="Delete" onSubmit={remove} onClose={onClose}>
      <p>{name}.toml is deleted, and that cannot be undone. Its runs stay in the history.</p>
      <Notice tone="warning">
        {dependents && `These call it, or name it as their alert or trigger: ${dependents}.`}
      </Notice>
    </FormDialog>
  );
}
