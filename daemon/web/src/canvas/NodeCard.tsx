import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { memo, useEffect, useRef } from "react";
import type { NodeReport, Spec } from "../api/shapes";
import { controlPorts, type DraftNode, dataPorts, mistakes } from "../editor/draft";
import { causeOf, resultOf } from "../runs/useRun";
import { listOf } from "../toml/value";
import { classes, count } from "../ui/format";
import { TypeIcon } from "../ui/TypeIcon";
import { inputPorts } from "./ports";

export type CardNode = Node<{ node: DraftNode; spec?: Spec; report?: NodeReport; onPick: (node: string) => void }>;

const spread = (i: number, all: unknown[]) => ({ top: `calc(50% + ${(i - (all.length - 1) / 2) * 24}px)` });

function Card({ id, data: { node, spec, report, onPick }, isConnectable }: NodeProps<CardNode>) {
  const inputs = inputPorts(node, spec);
  useMeasuredPorts(id, [...inputs.map((port) => port.id), ...dataPorts(spec)].join());
  const merges = node.settings.has("merge");
  const own = node.type === "operation" && merges ? undefined : (node.form?.kind ?? node.type);
  const steps = [merges && "merge", own, listOf(node.settings.get("operations")).length];
  return (
    <div className={classes("node-card", report?.status)}>
      <TypeIcon spec={spec} form={node.form?.kind} />
      <div className="names">
        <strong title={node.title}>{node.title}</strong>
        <span className="help">{steps.filter(Boolean).join(" + ")}</span>
      </div>
      {node.remarks.length > 0 && (
        <span
          className={classes("flag", mistakes(node.remarks).length === 0 && "warning")}
          title={node.remarks.map((remark) => remark.message).join("\n")}
        >
          !
        </span>
      )}
      {report && <Result id={node.id} report={report} isSink={spec?.role === "sink"} onPick={onPick} />}
      {inputs.map((port, i) => (
        <Handle
          key={port.id}
          id={port.id}
          type="target"
          position={Position.Left}
          isConnectable={isConnectable}
          isConnectableStart={false}
          className={classes("port", port.control && "control", !port.wired && "open")}
          style={spread(i, inputs)}
        >
          {!port.wired && <span>{port.fixed}</span>}
        </Handle>
      ))}
      {dataPorts(spec).map((port, i, all) => (
        <Handle
          key={port}
          id={port}
          type="source"
          position={Position.Right}
          isConnectable={isConnectable}
          className="port"
          style={spread(i, all)}
        >
          {port !== "out" && <span>{port}</span>}
        </Handle>
      ))}
      {controlPorts.map((port) => (
        <Handle
          key={port}
          id={port}
          type="source"
          position={Position.Bottom}
          isConnectable={isConnectable}
          className={`port control ${port}-port`}
        >
          <span>{port}</span>
        </Handle>
      ))}
    </div>
  );
}

export const NodeCard = memo(Card);

/** React Flow measures a node's ports when it appears, and must be told when they change. */
function useMeasuredPorts(id: string, ports: string) {
  const measure = useUpdateNodeInternals();
  const measured = useRef(ports);
  useEffect(() => {
    if (measured.current !== ports) measure(id);
    measured.current = ports;
  }, [id, ports, measure]);
}

interface ResultProps {
  id: string;
  report: NodeReport;
  isSink: boolean;
  onPick: (node: string) => void;
}

function Result({ id, report, isSink, onPick }: ResultProps) {
  const cause = causeOf(id, report);
  if (cause) {
    return (
      <button
        type="button"
        className="result status failed nodrag"
        title={report.error?.message}
        onClick={(event) => {
          event.stopPropagation();
          onPick(cause);
        }}
      >
        because of {cause}
      </button>
    );
  }
  const raised = (report.exceptions?.error ?? 0) + (report.exceptions?.warning ?? 0);
  return (
    <span
      className={`result status ${raised && !report.error ? "raised" : report.status}`}
      title={report.error?.message}
    >
      {resultOf(report, isSink)}
      {raised > 0 && `, ${count(raised, "exception")}`}
    </span>
  );
}
