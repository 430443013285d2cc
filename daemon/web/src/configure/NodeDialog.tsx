import "./configure.css";
import { type ReactNode, useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Scope } from "../code/scope";
import { type DraftNode, isControl, specOf } from "../editor/draft";
import type { OpenFile } from "../editor/OpenFile";
import { useColumnCheck } from "../editor/useColumnCheck";
import { useWorkspace } from "../editor/workspace";
import { useMay } from "../people/session";
import { StaticData } from "../sheet/StaticData";
import { get, type Path, tableOf } from "../toml/value";
import { Dialog } from "../ui/Dialog";
import { TypeIcon } from "../ui/TypeIcon";
import { guards } from "./commonSettings";
import { DialogFooter } from "./DialogFooter";
import { Fields } from "./Field";
import { FormulaForm } from "./FormulaForm";
import { FormContext } from "./form";
import { JoinForm } from "./JoinForm";
import { MergeSlot } from "./MergeSlot";
import { NodeRows } from "./NodeRows";
import { Operations } from "./Operations";
import { UnionForm } from "./UnionForm";
import { useColumns } from "./useColumns";
import { useTrial } from "./useTrial";

interface Props {
  file: OpenFile;
  node: DraftNode;
  onRenamed: (id: string) => void;
  onClose: () => void;
}

/** A node's settings in the order that they run, beside its rows. Escape keeps the changes, and Cancel drops them. */
export function NodeDialog({ file, node, onRenamed, onClose }: Props) {
  const { types, functions, readOnly } = useCatalog();
  const path = ["nodes", node.id];
  const [id, setId] = useState(node.id);
  const name = id.trim();
  const mayAnalyse = useMay("analyst", file.name);
  const trial = useTrial(file, name === node.id ? [] : [{ op: "renameNode", node: node.id, name }]);
  const workspace = useWorkspace();
  const check = useColumnCheck(workspace, trial.draft);
  const { tables, pending } = useColumns(workspace, check, node);
  const spec = specOf(types, node.type);
  const settings = spec?.settings ?? [];
  const columns = [...new Map([...tables.values()].flat().map((column) => [column.name, column])).values()];
  const params = [...tableOf(get(trial.document, ["params"])).keys()];
  const has = (...keys: string[]) => keys.some((key) => node.settings.has(key));
  const needsMerge =
    node.type === "operation" || (!spec?.firstWireIsRows && node.wires.filter((wire) => !isControl(wire)).length > 1);

  /** Each step reads the columns that the one before it gives. */
  function scopeAt([, , key, position]: Path): Scope {
    const own = get(trial.document, [...path, "merge"]) === undefined ? 0 : 1;
    const step = key === "merge" ? 0 : key === "operations" ? own + 1 + Number(position ?? 0) : own;
    return { functions, tables, params, columns: check.columns?.get(node.id)?.steps[step - 1] ?? columns };
  }

  async function done() {
    if (!(await trial.apply())) return false;
    onRenamed(name);
    onClose();
    return true;
  }

  const ownForms = new Map([
    ["join", <JoinForm key="join" {...{ settings, path, pending }} />],
    ["formula", <FormulaForm key="formula" {...{ settings, path, node }} />],
    ["union", <UnionForm key="union" path={path} wires={node.wires} />],
    ["static-data", <StaticData key="static-data" {...{ settings, path }} />],
  ]);
  return (
    <Dialog
      label={`Configure ${node.id}`}
      className="configure"
      onClose={done}
      onSave={async () => (await done()) && file.save()}
    >
      <header>
        <TypeIcon spec={spec} form={node.form?.kind} />
        <input
          aria-label="Node id"
          title="Its id in the file"
          value={id}
          disabled={readOnly}
          spellCheck={false}
          onChange={(event) => setId(event.target.value)}
        />
        <span className="help">
          <strong>{node.type}</strong> · {spec?.help ?? "No plugin gives this type."}
        </span>
      </header>
      <div className="halves">
        <FormContext value={{ trial, remarks: check.draft.remarks, scopeAt }}>
          <div className="form">
            <fieldset className="plain" disabled={readOnly}>
              {(has("merge") || (spec?.role !== "combiner" && spec?.role !== "source")) && (
                <Section title="Merge slot" open={needsMerge || has("merge")}>
                  <MergeSlot path={[...path, "merge"]} wires={node.wires} pending={pending} />
                </Section>
              )}
              {settings.length > 0 && (
                <Section title="Settings" open>
                  {ownForms.get(node.type) ?? <Fields settings={settings} path={path} />}
                </Section>
              )}
              {(has("operations") || spec?.role !== "sink") && (
                <Section title="Operations" open={has("operations")}>
                  <Operations path={[...path, "operations"]} />
                </Section>
              )}
              <Section title="Guards" open={has("when", "notify", "timeout", "retry")}>
                <Fields settings={guards} path={path} first={guards.length} />
              </Section>
            </fieldset>
          </div>
        </FormContext>
        {mayAnalyse && <NodeRows draft={trial.draft} node={node} />}
      </div>
      <DialogFooter
        trial={trial}
        remarks={check.draft.nodes.get(node.id)?.remarks ?? []}
        onCancel={onClose}
        onDone={done}
      />
    </Dialog>
  );
}

function Section({ title, open, children }: { title: string; open: boolean; children: ReactNode }) {
  return (
    <details open={open}>
      <summary>{title}</summary>
      <div className="fields">{children}</div>
    </details>
  );
}
