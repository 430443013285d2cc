import { useEffect, useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { readDraft } from "../editor/draft";
import { get, type Table, tableOf, textOf, toTyped } from "../toml/value";

const prefix = "params.";

export function givenParams(form: FormData): Record<string, string> {
  return Object.fromEntries(
    [...form].flatMap(([key, value]) =>
      key.startsWith(prefix) && value ? [[key.slice(prefix.length), String(value)]] : [],
    ),
  );
}

/** The defaults of the version in force, once they have come. They are only shown as placeholders. */
export function useDefaults(name: string) {
  const [defaults, setDefaults] = useState<Table>();
  useEffect(() => {
    call<Workflow>("GET", workflowPath(name))
      .then(({ source = "" }) => readDraft(name, source))
      .then(
        (draft) => setDefaults(tableOf(get(draft.document, ["params"]))),
        () => undefined,
      );
  }, [name]);
  return defaults;
}

interface Props {
  params?: { name: string; type?: string }[];
  defaults?: Table;
  values?: Record<string, string>;
}

export function ParamInputs({ params = [], defaults, values }: Props) {
  if (params.length === 0) return null;
  return (
    <>
      {params.map(({ name, type }) => (
        <label key={name} className="field">
          <span className="label">
            {name} <span className="help">{type}</span>
          </span>
          <input
            name={prefix + name}
            defaultValue={values && Object.hasOwn(values, name) ? values[name] : ""}
            placeholder={
              textOf(get(defaults, [name, "formula"]) ?? defaults?.get(name)) || toTyped(defaults?.get(name))
            }
          />
        </label>
      ))}
      <p className="help">An empty one keeps its default. Write a list as ["a", "b"].</p>
    </>
  );
}
