import { createContext, useContext } from "react";
import type { Remark } from "../api/shapes";
import type { Scope } from "../code/scope";
import { get, type Path, startsWith, type Value } from "../toml/value";
import type { Trial } from "./useTrial";

export const FormContext = createContext<
  { trial: Trial; remarks: Remark[]; scopeAt: (path: Path) => Scope } | undefined
>(undefined);

/** The value at a path of the dialog's document, and what is wrong with it. */
export function useSetting(path: Path) {
  const form = useContext(FormContext);
  if (!form) throw new Error("a setting is shown outside a form");
  const { trial, remarks, scopeAt } = form;
  return {
    trial,
    value: get(trial.document, path),
    set: (value?: Value) => trial.change({ op: "set", path, value }),
    remarks: remarks.filter((remark) => remark.path.length === path.length && startsWith(remark.path, path)),
    isChecked: trial.isChecked,
    scope: scopeAt(path),
  };
}
