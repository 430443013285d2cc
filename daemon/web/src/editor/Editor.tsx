import "./editor.css";
import { useReactFlow, type XYPosition } from "@xyflow/react";
import { X } from "lucide-react";
import { useCallback, useEffect, useState, useSyncExternalStore } from "react";
import { useCatalog } from "../api/catalog";
import { call, workflowPath } from "../api/client";
import type { Remark, Run, Workflow } from "../api/shapes";
import { Canvas, fitOptions } from "../canvas/Canvas";
import { layOut, placeBeside, usePositions } from "../canvas/layout";
import { NodeDialog } from "../configure/NodeDialog";
import { WorkflowDialog } from "../configure/WorkflowDialog";
import { DataPanel } from "../data/DataPanel";
import type { Trail } from "../data/trail";
import { goTo } from "../route";
import { RunDialog, startRun } from "../runs/RunDialog";
import { RunPanel } from "../runs/RunPanel";
import { useRun } from "../runs/useRun";
import { freeName, type Table } from "../toml/value";
import { sentence } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import { Conflict } from "./Conflict";
import { Drawer, type Tab } from "./Drawer";
import { mistakes } from "./draft";
import { addNode, moveNodes, remove } from "./edits";
import type { OpenFile } from "./OpenFile";
import { Overview } from "./Overview";
import type { Offer } from "./offers";
import { Palette } from "./Palette";
import { ProblemsPanel } from "./Problems";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { fromKey, keyOf, type Picked } from "./selection";
import { TextView } from "./TextView";
import { Toolbar, type View } from "./Toolbar";
import { useColumnCheck } from "./useColumnCheck";
import { type Commands, useShortcuts } from "./useShortcuts";

type Opened =
  | { dialog: "palette"; from?: string; at?: XYPosition }
  | { dialog: "configure"; node?: string }
  | { dialog: "run"; workflow: Workflow }
  | { dialog: "help" };

export function Editor({ file, runId }: { file: OpenFile; runId?: string }) {
  const { draft: edited, conflict, error } = useSyncExternalStore(file.subscribe, file.current);
  const watched = useRun(runId);
  const check = useColumnCheck(file.name, edited, watched.run?.endedAt);
  const { draft } = check;
  const { types, readOnly } = useCatalog();
  const flow = useReactFlow();
  const positions = usePositions(draft, types);
  const running = useAction();
  const [view, setView] = useState<View>("Canvas");
  const [tab, setTab] = useState<Tab>("Data");
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const [opened, setOpened] = useState<Opened>();
  const [trail, setTrail] = useState<Trail>();
  useEffect(() => {
    if (runId) setTab("Runs");
  }, [runId]);

  const allPicked = [...selected].map(fromKey).filter(({ node, wire }) => {
    return draft.nodes.has(node) && (wire === undefined || draft.nodes.get(node)?.wires[wire]);
  });
  const picked = allPicked.length === 1 ? allPicked[0] : undefined;
  const pickedNode = picked?.wire === undefined ? picked && draft.nodes.get(picked.node) : undefined;
  const close = () => setOpened(undefined);
  const pick = useCallback((picked: Picked) => setSelected(new Set([keyOf(picked)])), []);
  const configure = useCallback((node?: string) => setOpened({ dialog: "configure", node }), []);
  const openPalette = useCallback((from?: string, at?: XYPosition) => setOpened({ dialog: "palette", from, at }), []);
  const showData = useCallback(() => setTab("Data"), []);
  const fit = () => void flow.fitView(fitOptions);
  const showRun = (run: Run) => goTo(file.name, run.id);

  async function add(name: string, settings: Table, at: XYPosition, from?: string) {
    const id = freeName(name, (id) => draft.nodes.has(id));
    if (!(await file.edit(addNode(id, settings, at, from)))) return;
    pick({ node: id });
    return id;
  }

  async function addOffered({ name, settings, spec: { role } }: Offer, from?: string, at?: XYPosition) {
    close();
    const wired = role === "source" && !at ? undefined : from;
    const id = await add(name, settings, at ?? placeBeside(positions, wired?.split(".")[0]), wired);
    // Its form needs the columns of its wires.
    if (id && (role === "source" || (wired && role !== "combiner"))) configure(id);
  }

  async function run() {
    if (!(await file.save())) return;
    if (mistakes(file.current().draft.remarks).length > 0) return setTab("Problems");
    const workflow = await call<Workflow>("GET", workflowPath(file.name));
    if (workflow.problem) throw new Error(workflow.problem); // or else its last good version would run
    if (workflow.params) setOpened({ dialog: "run", workflow });
    else showRun(await startRun(file.name));
  }

  function openRemark({ path: [section, node] }: Remark) {
    if (section === "nodes" && node !== undefined && draft.nodes.has(node)) {
      pick({ node });
      configure(node);
    } else setView("Text");
  }

  const drawing = (command: () => unknown) => () => !readOnly && view === "Canvas" && draft.document && command();
  const commands: Commands = {
    add: drawing(() => openPalette(pickedNode?.id)),
    configure: () => pickedNode && configure(pickedNode.id),
    remove: drawing(() => {
      // At once, since the next wire takes the position of a deleted one.
      setSelected(new Set());
      void file.edit(remove(allPicked));
    }),
    duplicate: drawing(
      () => pickedNode && add(pickedNode.id, pickedNode.settings, placeBeside(positions, pickedNode.id, 0)),
    ),
    selectAll: () => setSelected(new Set([...draft.nodes.keys()].map((node) => keyOf({ node })))),
    undo: file.undo,
    redo: file.redo,
    layOut: drawing(() => file.edit(moveNodes(draft, layOut(draft, types))).then(() => setTimeout(fit, 50))),
    fit,
    save: file.save,
    run: () => running.busy || running.act(run),
    help: () => setOpened({ dialog: "help" }),
  };
  useShortcuts(commands);

  const remarks = draft.nodes.size > 0 || draft.text.trim() ? draft.remarks : [];
  const configured = opened?.dialog === "configure" && opened.node !== undefined && draft.nodes.get(opened.node);
  return (
    <div className="editor">
      <Toolbar file={file} view={view} commands={commands} onView={setView} />
      {conflict && <Conflict file={file} disk={conflict} />}
      <Notice tone="error">{running.error && <pre>{running.error}</pre>}</Notice>
      <main className="workspace">
        {view === "Text" ? (
          <TextView file={file} draft={draft} />
        ) : (
          <Canvas
            {...{ file, draft, positions, selected, trail }}
            reports={watched.reports}
            onSelect={setSelected}
            onClick={showData}
            onConfigure={configure}
            onAdd={openPalette}
          />
        )}
        <Overview
          {...{ file, draft, picked }}
          reports={watched.reports}
          onPick={pick}
          onConfigure={configure}
          onRemove={commands.remove}
          onRemark={openRemark}
        />
        {error && (
          <div className="toast">
            <Notice tone="error">
              {sentence(error)} <IconButton icon={X} label="Dismiss" onClick={file.dismissError} />
            </Notice>
          </div>
        )}
      </main>
      <Drawer tab={tab} problems={remarks.length} onTab={setTab}>
        {tab === "Data" && opened?.dialog !== "configure" && (
          <DataPanel workflow={file.name} draft={draft} picked={picked} run={watched.run} onTrail={setTrail} />
        )}
        {tab === "Runs" && (
          <RunPanel
            {...{ runId, watched }}
            workflow={file.name}
            text={draft.text}
            onPick={(node) => pick({ node })}
            onHide={() => {
              showData();
              goTo(file.name);
            }}
          />
        )}
        {tab === "Problems" && <ProblemsPanel remarks={remarks} check={check} onOpen={openRemark} />}
      </Drawer>
      {opened?.dialog === "palette" && (
        <Palette after={opened.from} onPick={(offer) => addOffered(offer, opened.from, opened.at)} onClose={close} />
      )}
      {configured && <NodeDialog file={file} node={configured} onRenamed={(node) => pick({ node })} onClose={close} />}
      {opened?.dialog === "configure" && opened.node === undefined && <WorkflowDialog file={file} onClose={close} />}
      {opened?.dialog === "run" && <RunDialog workflow={opened.workflow} onStarted={showRun} onClose={close} />}
      {opened?.dialog === "help" && <ShortcutsDialog onClose={close} />}
    </div>
  );
}
