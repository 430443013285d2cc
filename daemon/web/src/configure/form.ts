import { createContext, useContext } from "react";
import type { Remark } from "../api/shapes";
import type { Scope } from "../code/scope";
import { get, listOf, type Path, startsWith, type Value } from "../toml/value";
import type { Trial } from "./useTrial";

export const FormContext = createContext<
  { trial: Trial; remarks: Remark[]; scopeAt: (path: Path) => Scope } | undefined
>(undefined);

/** The value at a path of the dialog's document, and what is wrong with it. */
export function useSetting(path: Path) {
  const form = useContext(FormContext);
  if (!form) throw new Error("a setting is shown outside a form");
  const { trial, remarks, scopeAt } = form;
  const value = get(trial.document, path);
  const member = (step: number | string) => [...path, String(step)];
  return {
    trial,
    value,
    set: (value?: Value) => trial.change({ op: "set", path, value }),
    // These change a list or a table, so that each member keeps its comments.
    setIn: (steps: Path, value?: Value) => trial.change({ op: "set", path: [...path, ...steps], value }),
    insert: (item: Value, to = listOf(value).length) => trial.change({ op: "insert", path, to, value: item }),
    remove: (at: number) => trial.change({ op: "delete", path: member(at) }),
    move: (at: number, to: number) => trial.change({ op: "move", path: member(at), to }),
    rename: (key: string, name: string) => trial.change({ op: "renameKey", path: member(key), name }),
    remarks: remarks.filter((remark) => remark.path.length === path.length && startsWith(remark.path, path)),
    allRemarks: remarks,
    isChecked: trial.isChecked,
    scope: scopeAt(path),
  };
}
