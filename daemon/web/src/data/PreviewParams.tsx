import { useState } from "react";
import type { Draft } from "../editor/draft";
import { useWorkspace } from "../editor/workspace";
import { givenParams, ParamInputs } from "../runs/ParamInputs";
import { tableOf } from "../toml/value";
import { FormDialog } from "../ui/FormDialog";

/** Shows the parameters that previews are made with, and asks for others. */
export function PreviewParams({ draft }: { draft: Draft }) {
  const { params, setParams } = useWorkspace();
  const [asking, setAsking] = useState(false);
  const defaults = tableOf(draft.document?.get("params"));
  const given = Object.entries(params).map(([name, value]) => `${name} = ${value}`);
  if (defaults.size === 0) return null;
  return (
    <>
      <button type="button" className="link params" onClick={() => setAsking(true)}>
        Parameters: {given.join(", ") || "defaults"}
      </button>
      {asking && (
        <FormDialog
          heading="Preview with parameters"
          verb="Preview"
          onSubmit={async (form) => setParams(givenParams(form))}
          onClose={() => setAsking(false)}
        >
          <ParamInputs params={[...defaults.keys()].map((name) => ({ name }))} defaults={defaults} values={params} />
        </FormDialog>
      )}
    </>
  );
}
