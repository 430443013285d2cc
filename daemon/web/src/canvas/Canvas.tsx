import "./canvas.css";
import {
  Background,
  Controls,
  type OnConnectEnd,
  type OnEdgesChange,
  type OnNodesChange,
  ReactFlow,
  useReactFlow,
  type XYPosition,
} from "@xyflow/react";
import { Plus } from "lucide-react";
import { type Dispatch, memo, type SetStateAction, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { useCatalog } from "../api/catalog";
import { specOf } from "../editor/draft";
import { moveNodes } from "../editor/edits";
import type { OpenFile } from "../editor/OpenFile";
import { fromKey, keyOf } from "../editor/selection";
import { cards, lines, type Scene } from "./elements";
import { gridSize, type Positions } from "./layout";
import { type CardNode, NodeCard } from "./NodeCard";
import { type WireEdge, WireLine } from "./WireLine";

interface Props extends Omit<Scene, "types"> {
  file: OpenFile;
  positions: Positions;
  selected: ReadonlySet<string>;
  onSelect: Dispatch<SetStateAction<ReadonlySet<string>>>;
  onClick: () => void;
  onConfigure: (node: string) => void;
  onAdd: (from?: string, at?: XYPosition) => void;
}

export const fitOptions = { maxZoom: 1.1, padding: "48px" } as const;
const nodeTypes = { card: NodeCard };
const edgeTypes = { wire: WireLine };
const snapGrid: [number, number] = [gridSize, gridSize];

function Graph({ file, draft, positions, reports, trail, selected, onSelect, onClick, onConfigure, onAdd }: Props) {
  const { types, readOnly } = useCatalog();
  const flow = useReactFlow();
  const box = useRef<HTMLDivElement>(null);
  const scene = useMemo(() => ({ draft, types, reports, trail }), [draft, types, reports, trail]);
  const pick = useCallback((node: string) => onSelect(new Set([keyOf({ node })])), [onSelect]);
  const drawn = useMemo(() => cards(scene, positions, pick), [scene, positions, pick]);
  const wires = useMemo(() => lines(scene), [scene]);
  const edges = useMemo(
    () => wires.map((wire) => (selected.has(wire.id) ? { ...wire, selected: true } : wire)),
    [wires, selected],
  );

  // These have what React Flow adds: sizes, and the places of nodes that are being moved.
  const [nodes, setNodes] = useState(drawn);
  const moved = useRef(new Map<string, XYPosition>());
  useEffect(() => {
    setNodes((old) => {
      const byId = new Map(old.map((node) => [node.id, node]));
      return drawn.map((node) => {
        const position = moved.current.get(node.data.node.id) ?? node.position;
        return { ...node, position, measured: byId.get(node.id)?.measured, selected: selected.has(node.id) };
      });
    });
  }, [drawn, selected]);

  // A node that is selected from elsewhere, or has just been added, is brought into view.
  const [only] = selected.size === 1 ? selected : [];
  const place = only === undefined ? undefined : positions.get(fromKey(only).node);
  const [x, y] = [place?.x, place?.y];
  useEffect(() => {
    const view = box.current?.getBoundingClientRect();
    if (x === undefined || y === undefined || !view) return;
    const middle = flow.flowToScreenPosition({ x: x + 92, y: y + 30 });
    if (middle.x > view.left && middle.x < view.right && middle.y > view.top && middle.y < view.bottom) return;
    void (flow.getNodes().length < 12
      ? flow.fitView(fitOptions)
      : flow.setCenter(x + 92, y + 30, { zoom: flow.getZoom() }));
  }, [x, y, flow]);

  const select = (changes: Iterable<{ type: string; id?: string; selected?: boolean }>) => {
    for (const { type, id, selected } of changes) {
      if (type !== "select" || id === undefined) continue;
      onSelect((old) => new Set(selected ? [...old, id] : [...old].filter((key) => key !== id)));
    }
  };
  const onEdgesChange: OnEdgesChange<WireEdge> = select;
  const onNodesChange: OnNodesChange<CardNode> = (changes) => {
    select(changes);
    setNodes((old) => changes.applyTo(old));
    const dropped = new Map<string, XYPosition>();
    for (const change of changes) {
      if (change.type !== "position" || !change.position) continue;
      moved.current.set(fromKey(change.id).node, change.position);
      if (!change.dragging) dropped.set(fromKey(change.id).node, change.position);
    }
    if (dropped.size === 0) return;
    void file.edit(moveNodes(draft, dropped)).then(() => {
      for (const [id, position] of dropped) if (moved.current.get(id) === position) moved.current.delete(id);
    });
  };

  // A wire may be dropped on a port, anywhere on a node, or on the empty canvas.
  const onConnectEnd: OnConnectEnd = (event, { fromHandle, toHandle, isValid }) => {
    if (!fromHandle) return;
    const { clientX, clientY } =
      "changedTouches" in event ? (event.changedTouches[0] ?? { clientX: 0, clientY: 0 }) : event;
    const under = document.elementFromPoint(clientX, clientY);
    const port = isValid ? toHandle : undefined;
    const key = port?.nodeId ?? under?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const from = fromKey(fromHandle.nodeId).node + (fromHandle.id === "out" ? "" : `.${fromHandle.id}`);
    if (key === undefined) {
      const at = flow.screenToFlowPosition({ x: clientX, y: clientY });
      if (under?.closest(".react-flow__pane")) onAdd(from, { x: at.x, y: at.y - 30 });
    } else if (key !== fromHandle.nodeId) {
      const { node } = fromKey(key);
      const name = specOf(types, draft.nodes.get(node)?.type ?? "")?.inputs?.find((input) => input === port?.id);
      void file.edit([{ op: "addWire", node, from, name }]);
    }
  };

  return (
    <div className="canvas" ref={box}>
      <ReactFlow
        {...{ nodes, edges, nodeTypes, edgeTypes, onNodesChange, onEdgesChange, onConnectEnd, snapGrid }}
        aria-label="Canvas"
        fitView={draft.nodes.size > 0}
        fitViewOptions={fitOptions}
        minZoom={0.05}
        snapToGrid
        nodesDraggable={!readOnly}
        nodesConnectable={!readOnly}
        selectNodesOnDrag={false}
        connectOnClick={false}
        connectionRadius={16}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        onNodeClick={onClick}
        onEdgeClick={onClick}
        onNodeDoubleClick={(_, node) => onConfigure(node.data.node.id)}
      >
        <Background gap={20} size={1.4} />
        <Controls showInteractive={false} fitViewOptions={fitOptions} />
      </ReactFlow>
      {draft.nodes.size === 0 && (
        <div className="invitation">
          {!draft.document ? (
            <p>The file is not valid TOML. Mend it in the Text view.</p>
          ) : readOnly ? (
            <p>The workflow has no nodes.</p>
          ) : (
            <button type="button" onClick={() => onAdd()}>
              <Plus /> Add the first node
              <span className="help">Start with one that reads a table</span>
            </button>
          )}
        </div>
      )}
    </div>
  );
}

export const Canvas = memo(Graph);
