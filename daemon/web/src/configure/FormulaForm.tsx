import { useState } from "react";
import type { Form, Setting } from "../api/shapes";
import type { DraftNode } from "../editor/draft";
import { type Path, textOf } from "../toml/value";
import { Segmented } from "../ui/Segmented";
import { Fields, Labelled, Remarks } from "./Field";
import { useSetting } from "./form";
import { ReportFields } from "./ReportFields";

/** A formula that is one summarize, pivot, filterRows or sortBy can be edited as a form, or as its text. */
export function FormulaForm({ settings, path, node }: { settings: Setting[]; path: Path; node: DraftNode }) {
  const at = [...path, "formula"];
  const { trial, set, remarks, scope } = useSetting(at);
  const [form, setForm] = useState(node.form);
  const checked = trial.draft.nodes.get(node.id);
  const statement = textOf(checked?.settings.get("formula"));
  const change = (changed: Form) => {
    setForm(changed);
    trial.change({ op: "setForm", path: at, form: changed });
  };
  return (
    <>
      {(form ?? checked?.form) && (
        <fieldset className="plain" disabled={!trial.isChecked}>
          <Segmented
            label="Edit as"
            options={["Form", "Formula"]}
            value={form ? "Form" : "Formula"}
            onChange={(view) => {
              if (view === "Formula") set(statement);
              setForm(view === "Form" ? checked?.form : undefined);
            }}
          />
        </fieldset>
      )}
      {form ? (
        <>
          <ReportFields form={form} scope={scope} onChange={change} />
          <Labelled label="Its statement">
            <pre className="statement">{statement}</pre>
            <Remarks remarks={remarks} />
          </Labelled>
        </>
      ) : (
        <Fields settings={settings} path={path} />
      )}
    </>
  );
}
