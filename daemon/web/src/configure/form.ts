import { createContext, useContext } from "react";
import type { Scope } from "../code/completions";
import { get, type Path, startsWith, type Value } from "../toml/value";
import type { Trial } from "./useTrial";

export const FormContext = createContext<{ trial: Trial; scope: Scope } | undefined>(undefined);

/** The value at a path of the dialog's document, and what is wrong with it. */
export function useSetting(path: Path) {
  const form = useContext(FormContext);
  if (!form) throw new Error("a setting is shown outside a form");
  const { trial, scope } = form;
  return {
    value: get(trial.document, path),
    set: (value?: Value) => trial.set(path, value),
    remarks: trial.draft.remarks.filter(
      (remark) => remark.path.length === path.length && startsWith(remark.path, path),
    ),
    isChecked: trial.isChecked,
    scope,
  };
}
