import { Settings2, Trash2 } from "lucide-react";
import { useCatalog } from "../api/catalog";
import type { NodeReport, Remark, Workflow } from "../api/shapes";
import { NextRun } from "../home/NextRun";
import { NodeResult } from "../runs/NodeResult";
import { get, tableOf, textOf } from "../toml/value";
import { count } from "../ui/format";
import { NameInput } from "../ui/NameInput";
import { TypeIcon } from "../ui/TypeIcon";
import { CalledLink } from "./CalledLink";
import { type Draft, type DraftNode, setOrDelete, specOf } from "./draft";
import type { OpenFile } from "./OpenFile";
import { Problems } from "./Problems";
import { type Picked, wireOf } from "./selection";
import { WireList } from "./WireList";
import { WireOverview } from "./WireOverview";

export interface OverviewProps {
  file: OpenFile;
  draft: Draft;
  onPick: (picked: Picked) => void;
  /** With no node, it opens the workflow's own settings. */
  onConfigure: (node?: string) => void;
  onRemove: () => void;
  onRenameHandle: (wire: Picked, handle: string) => void;
}

interface Props extends OverviewProps {
  picked?: Picked;
  /** What the daemon has in force, once it has said. */
  inForce?: Workflow;
  reports: ReadonlyMap<string, NodeReport>;
  onRemark: (remark: Remark) => void;
}

/** The panel beside the canvas: the selected node or wire, or else the workflow. */
export function Overview(props: Props) {
  const { draft, picked } = props;
  const node = picked && draft.nodes.get(picked.node);
  const wire = picked && wireOf(draft, picked);
  return (
    <aside className="overview" aria-label="Overview">
      {node && wire ? (
        <WireOverview key={`${node.id} ${picked?.wire}`} {...props} node={node} wire={wire} />
      ) : node ? (
        <NodeOverview key={node.id} {...props} node={node} />
      ) : (
        <WorkflowOverview {...props} />
      )}
    </aside>
  );
}

function NodeOverview({ node, ...props }: Props & { node: DraftNode }) {
  const { file, reports, onPick, onConfigure, onRemove, onRemark } = props;
  const { types, readOnly } = useCatalog();
  const [spec, report] = [specOf(types, node.type), reports.get(node.id)];
  return (
    <>
      <section>
        <div className="row">
          <TypeIcon spec={spec} form={node.form?.kind} />
          <h2>{node.title}</h2>
        </div>
        <p className="help">{spec?.help}</p>
        {node.type === "workflow" && <CalledLink caller={file.name} file={textOf(node.settings.get("file")) ?? ""} />}
        <div className="row">
          <button type="button" className="grow" onClick={() => onConfigure(node.id)}>
            <Settings2 /> {readOnly ? "Settings" : "Configure"}
          </button>
          {!readOnly && (
            <button type="button" onClick={onRemove}>
              <Trash2 /> Delete
            </button>
          )}
        </div>
        <div className="field">
          <span className="label">Title</span>
          <NameInput
            label="Title"
            value={textOf(node.settings.get("title"))}
            placeholder={node.id}
            disabled={readOnly}
            onCommit={(title) => file.edit([setOrDelete(["nodes", node.id, "title"], title.trim() || undefined)])}
          />
        </div>
      </section>
      {report && <NodeResult id={node.id} report={report} onPick={(node) => onPick({ node })} />}
      <WireList {...props} node={node} />
      {node.remarks.length > 0 && (
        <section>
          <h3>Problems</h3>
          <Problems remarks={node.remarks} onOpen={onRemark} />
        </section>
      )}
    </>
  );
}

function WorkflowOverview({ file, draft: { document, nodes }, inForce, onConfigure }: Props) {
  const { readOnly } = useCatalog();
  const setting = (...path: string[]) => textOf(get(document, path));
  const names = (key: string) => [...tableOf(document?.get(key)).keys()].join(", ") || "None";
  const spell = (cron?: string, timezone?: string) => (cron ? `${cron} (${timezone || "UTC"})` : "no schedule");
  const written = spell(setting("schedule", "cron"), setting("schedule", "timezone"));
  return (
    <>
      <section>
        <h2>{setting("title") || file.name}</h2>
        <p className="help">{setting("description") || `${file.name}.toml, with ${count(nodes.size, "node")}`}</p>
        <dl>
          <dt>Schedule</dt>
          <dd>
            {inForce && <NextRun workflow={inForce} />}
            {inForce && written !== spell(inForce.schedule?.cron, inForce.schedule?.timezone) && (
              <span className="remark warning">This text has {written}, which is not in force.</span>
            )}
          </dd>
          <dt>Triggers</dt>
          <dd>{names("triggers")}</dd>
          <dt>Parameters</dt>
          <dd>{names("params")}</dd>
        </dl>
        <button type="button" disabled={!document} onClick={() => onConfigure()}>
          <Settings2 /> Workflow settings
        </button>
      </section>
      <section className="legend help">
        <h3>Ports</h3>
        <p>
          <span className="port" /> A data port carries a table.
        </p>
        <p>
          <span className="port control" /> A control port fires when its node fails or ends.
        </p>
        {!readOnly && <p>Drag from a port to a node to wire them, or to an empty place to add a node there.</p>}
      </section>
    </>
  );
}
