import "./editor.css";
import { useReactFlow, type XYPosition } from "@xyflow/react";
import { useCallback, useEffect, useState, useSyncExternalStore } from "react";
import { useCatalog } from "../api/catalog";
import { messageOf, workflowPath } from "../api/client";
import type { Remark, Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { Canvas, fitOptions } from "../canvas/Canvas";
import { layOut, placeBeside, usePositions } from "../canvas/layout";
import { ChangesDialog } from "../changes/ChangesDialog";
import { NodeDialog } from "../configure/NodeDialog";
import { WorkflowDialog } from "../configure/WorkflowDialog";
import { DataPanel } from "../data/DataPanel";
import type { Trail } from "../data/trail";
import { useMay } from "../people/session";
import { goTo } from "../route";
import { RunDialog } from "../runs/RunDialog";
import { RunPanel } from "../runs/RunPanel";
import { useRun } from "../runs/useRun";
import { freeName } from "../toml/value";
import { Notice } from "../ui/Notice";
import { Conflict } from "./Conflict";
import { Drawer, type Tab } from "./Drawer";
import { addNode, moveNodes, remove } from "./edits";
import { Notices } from "./Notices";
import type { OpenFile } from "./OpenFile";
import { Overview } from "./Overview";
import type { Offer } from "./offers";
import { Palette } from "./Palette";
import { ProblemsPanel } from "./Problems";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { fromKey, isThere, keyOf, type Picked, positionOf } from "./selection";
import { TextView } from "./TextView";
import { Toolbar, type View } from "./Toolbar";
import { type Clip, clipOf, paste, useClipboard } from "./useClipboard";
import { useColumnCheck } from "./useColumnCheck";
import { useRunning } from "./useRunning";
import { type Commands, useShortcuts } from "./useShortcuts";
import { useNewWorkspace, WorkspaceContext } from "./workspace";

type Opened =
  | { dialog: "palette"; from?: string; at?: XYPosition }
  | { dialog: "configure"; node?: string }
  | { dialog: "help" | "changes" };

export function Editor({ file, runId, showProblems }: { file: OpenFile; runId?: string; showProblems: boolean }) {
  const { draft: edited, saved } = useSyncExternalStore(file.subscribe, file.current);
  const workspace = useNewWorkspace(file, edited);
  const watched = useRun(runId);
  const check = useColumnCheck(workspace, edited, watched.run?.endedAt);
  const { draft } = check;
  const inForce = usePolled<Workflow>(workflowPath(file.name), 3000, saved.version);
  const { types, readOnly } = useCatalog();
  const [mayAnalyse, mayRun] = [useMay("analyst", file.name), useMay("operator", file.name)];
  const flow = useReactFlow();
  const positions = usePositions(draft, types);
  const [view, setView] = useState<View>("Canvas");
  const [tab, setTab] = useState<Tab>(showProblems ? "Problems" : "Data");
  const running = useRunning(file, () => setTab("Problems"));
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const [opened, setOpened] = useState<Opened>();
  const [trail, setTrail] = useState<Trail>();
  const [sought, setSought] = useState<Remark>();
  useEffect(() => {
    if (runId) setTab("Runs");
  }, [runId]);

  const allPicked = [...selected].map(fromKey).filter((picked) => isThere(draft, picked));
  const picked = allPicked.length === 1 ? allPicked[0] : undefined;
  const pickedNode = picked?.wire === undefined ? picked && draft.nodes.get(picked.node) : undefined;
  const close = () => setOpened(undefined);
  const pick = useCallback((picked: Picked) => setSelected(new Set([keyOf(picked)])), []);
  const configure = useCallback((node?: string) => setOpened({ dialog: "configure", node }), []);
  const openPalette = useCallback((from?: string, at?: XYPosition) => setOpened({ dialog: "palette", from, at }), []);
  const showData = useCallback(() => setTab("Data"), []);
  const fit = () => void flow.fitView(fitOptions);
  const selectNodes = (ids: Iterable<string>) => setSelected(new Set([...ids].map((node) => keyOf({ node }))));
  const copy = () =>
    clipOf(
      draft,
      allPicked.flatMap(({ node, wire }) => (wire === undefined ? node : [])),
      positions,
    );
  const add = (clip: Clip) => paste(file, clip, positions).then(selectNodes, (error) => file.fail(messageOf(error)));

  async function addOffered({ name, settings, spec: { role } }: Offer, from?: string, at?: XYPosition) {
    close();
    const wired = role === "source" && !at ? undefined : from;
    const id = freeName(name, (id) => draft.nodes.has(id));
    if (!(await file.edit(addNode(id, settings, at ?? placeBeside(positions, wired?.split(".")[0]), wired)))) return;
    pick({ node: id });
    // Its form needs the columns of its wires.
    if (role === "source" || (wired && role !== "combiner")) configure(id);
  }

  async function renameHandle(wire: Picked, name: string) {
    if (!(await file.edit((draft) => [{ op: "renameHandle", node: wire.node, wire: positionOf(draft, wire), name }])))
      return;
    setSelected((old) => new Set([...old].map((key) => (key === keyOf(wire) ? keyOf({ ...wire, wire: name }) : key))));
  }

  function showLine(remark: Remark) {
    setView("Text");
    setSought({ ...remark });
  }

  const drawing = (command: () => unknown) => () => !readOnly && view === "Canvas" && draft.document && command();
  const commands: Commands = {
    add: drawing(() => openPalette(pickedNode?.id)),
    configure: () => pickedNode && configure(pickedNode.id),
    remove: drawing(() => {
      setSelected(new Set());
      void file.edit((draft) => remove(draft, allPicked));
    }),
    duplicate: drawing(() => add(copy())),
    selectAll: () => selectNodes(draft.nodes.keys()),
    undo: file.undo,
    redo: file.redo,
    layOut: drawing(() => file.edit(moveNodes(draft, layOut(draft, types))).then(() => setTimeout(fit, 50))),
    fit,
    save: file.save,
    run: () => mayRun && running.run(),
    help: () => setOpened({ dialog: "help" }),
  };
  useShortcuts(commands);
  useClipboard(copy, commands.remove, (clip) => drawing(() => add(clip))());

  const remarks = draft.nodes.size > 0 || draft.text.trim() ? draft.remarks : [];
  const configured = opened?.dialog === "configure" && opened.node !== undefined && draft.nodes.get(opened.node);
  return (
    <WorkspaceContext value={workspace}>
      <div className="editor">
        <Toolbar
          {...{ file, view, commands }}
          inForce={inForce.value}
          isStarting={running.busy}
          onChange={inForce.refresh}
          onCompare={() => file.send().then(() => setOpened({ dialog: "changes" }))}
          onView={(view) => {
            setSought(undefined);
            setView(view);
          }}
        />
        {file.hasConflict && <Conflict file={file} />}
        <Notice tone="warning">
          {inForce.value?.problem &&
            inForce.value.runnable &&
            "The saved file has a mistake, so its last good version stays in force, with that version's schedule."}
        </Notice>
        <Notice tone="error">{running.error && <pre>{running.error}</pre>}</Notice>
        <main className="workspace">
          {view === "Text" ? (
            <TextView file={file} draft={draft} goTo={sought} />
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
            onRenameHandle={renameHandle}
            inForce={inForce.value}
            onRemark={showLine}
          />
          <Notices file={file} onConfigure={configure} />
        </main>
        <Drawer tab={tab} problems={remarks.length} onTab={setTab}>
          {tab === "Data" && !mayAnalyse && (
            <p className="blank">Rows are shown only to an analyst, operator or editor.</p>
          )}
          {tab === "Data" && mayAnalyse && opened?.dialog !== "configure" && (
            <DataPanel {...{ file, draft, picked }} run={watched.run} onTrail={setTrail} />
          )}
          {tab === "Runs" && (
            <RunPanel
              {...{ runId, watched }}
              workflow={file.name}
              file={file}
              onPick={(node) => pick({ node: draft.nodes.has(node) ? node : (node.split("/")[0] ?? node) })}
              onHide={() => {
                showData();
                goTo(file.name);
              }}
            />
          )}
          {tab === "Problems" && <ProblemsPanel remarks={remarks} check={check} onOpen={showLine} />}
        </Drawer>
        {opened?.dialog === "palette" && (
          <Palette after={opened.from} onPick={(offer) => addOffered(offer, opened.from, opened.at)} onClose={close} />
        )}
        {configured && (
          <NodeDialog file={file} node={configured} onRenamed={(node) => pick({ node })} onClose={close} />
        )}
        {opened?.dialog === "configure" && opened.node === undefined && <WorkflowDialog file={file} onClose={close} />}
        {running.asking && (
          <RunDialog
            workflow={running.asking}
            onStarted={(run) => goTo(file.name, run.id)}
            onClose={running.stopAsking}
          />
        )}
        {opened?.dialog === "changes" && (
          <ChangesDialog
            heading="What this will change"
            workflow={file.name}
            subject={{ draft: draft.text, params: workspace.params }}
            onClose={close}
          />
        )}
        {opened?.dialog === "help" && <ShortcutsDialog onClose={close} />}
      </div>
    </WorkspaceContext>
  );
}
