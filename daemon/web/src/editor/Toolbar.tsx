import { Keyboard, Network, Play, Plus, Redo2, Undo2 } from "lucide-react";
import { useCatalog } from "../api/catalog";
import type { Workflow } from "../api/shapes";
import { WorkflowMenu } from "../home/WorkflowMenu";
import { useMay } from "../people/session";
import { get, textOf } from "../toml/value";
import { IconButton } from "../ui/IconButton";
import { Segmented } from "../ui/Segmented";
import { ThemeButton } from "../ui/ThemeButton";
import type { OpenFile } from "./OpenFile";
import { type Commands, shortcuts } from "./useShortcuts";

export type View = "Canvas" | "Text";

interface Props {
  file: OpenFile;
  view: View;
  commands: Commands;
  inForce?: Workflow;
  isStarting?: boolean;
  onChange: () => void;
  onCompare: () => void;
  onView: (view: View) => void;
}

export function Toolbar({ file, view, commands, inForce, isStarting, onChange, onCompare, onView }: Props) {
  const { readOnly } = useCatalog();
  const mayRun = useMay("operator", file.name);
  const { draft, past, future, unsent } = file.current();
  const command = (name: keyof Commands) => ({
    label: shortcuts[name][1],
    keys: shortcuts[name][0],
    onClick: commands[name],
  });
  const drawing = view === "Canvas" && draft.document !== undefined;
  return (
    <header className="bar">
      <a href="#/" className="row crumb">
        <img src="/assets/icon.svg" alt="" width="26" height="26" /> Workflows
      </a>
      <h1>{textOf(get(draft.document, ["title"])) || file.name}</h1>
      <span
        className={file.isDirty || file.isDeleted ? "badge warning" : "badge"}
        role="status"
        aria-label="File status"
      >
        {readOnly ? "Read-only" : file.isDirty || file.isDeleted ? "Unsaved" : "Saved"}
      </span>
      {inForce?.paused && <span className="badge warning">Paused</span>}
      {inForce?.env && (
        <span className="badge" title="The environment">
          {inForce.env}
        </span>
      )}
      <span className="grow" />
      <Segmented<View> label="View" options={["Canvas", "Text"]} value={view} onChange={onView} />
      {!readOnly && (
        <>
          <IconButton icon={Undo2} disabled={!past.length && !unsent} {...command("undo")} />
          <IconButton icon={Redo2} disabled={!future.length} {...command("redo")} />
          <IconButton icon={Network} disabled={!drawing} {...command("layOut")} />
        </>
      )}
      <IconButton icon={Keyboard} {...command("help")} label="Keyboard shortcuts" />
      <ThemeButton />
      {inForce && <WorkflowMenu workflow={inForce} onChange={onChange} />}
      {!readOnly && (
        <>
          <button type="button" disabled={!drawing} onClick={commands.add}>
            <Plus /> Add node
          </button>
          <button type="button" disabled={!file.isDirty || !inForce?.runnable} onClick={onCompare}>
            What will this change?
          </button>
          <button type="button" onClick={commands.save}>
            Save
          </button>
        </>
      )}
      {mayRun && (
        <button type="button" className="primary" disabled={isStarting} onClick={commands.run}>
          <Play /> {file.isDirty ? "Save and run" : "Run"}
        </button>
      )}
    </header>
  );
}
