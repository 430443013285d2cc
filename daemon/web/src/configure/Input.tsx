import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Setting } from "../api/shapes";
import { CodeEditor } from "../code/CodeEditor";
import type { Scope } from "../code/scope";
import { fingerprint, fromTyped, isNumber, Literal, type Path, textOf, toTyped } from "../toml/value";
import { Choice } from "../ui/Choice";
import { useSetting } from "./form";

export interface InputProps {
  setting: Setting;
  path: Path;
  label: string;
  /** Emptying it leaves an empty value, as in a list, rather than none. */
  stays?: boolean;
  /** What its code is evaluated on, if that is not a row. */
  reads?: Scope["reads"];
}

const placeholders = new Map([
  ["formula", 'setProp("total", price * quantity)'],
  ["javascript", "function row(row, ctx) { … }"],
  ["jinja", "{{ rows | length }} rows on {{ run.date }}"],
]);

/** The input for one text, number or bool. */
export function Input({ setting, path, label, stays, reads }: InputProps) {
  const { readOnly } = useCatalog();
  const { value, set, remarks, isChecked, scope } = useSetting(path);
  // An input would drop the line breaks of a text that moves into it, as when a list is put in another order.
  const [isLong, setLong] = useState(["description", "body", "system", "csv"].includes(setting.name ?? ""));
  if (!isLong && textOf(value).includes("\n")) setLong(true);
  const { kind, code, enum: choices } = setting;
  // A list has many spellings, and must not be spelt anew under the cursor.
  const [lastTyped, setLastTyped] = useState<string>();
  const isAsTyped = lastTyped !== undefined && fingerprint(fromTyped(lastTyped)) === fingerprint(value);
  const text = kind !== "value" ? textOf(value) : isAsTyped ? lastTyped : toTyped(value);
  const change = (typed: string) => {
    setLastTyped(typed);
    if (typed === "") set(stays ? "" : undefined);
    else if (kind === "value") set(fromTyped(typed));
    else set((kind === "int" || kind === "number") && isNumber(typed) ? new Literal(typed) : typed);
  };
  if (code) {
    return (
      <CodeEditor
        {...{ label, readOnly }}
        scope={{ ...scope, reads }}
        language={code}
        placeholder={placeholders.get(code)}
        value={text}
        remarks={isChecked ? remarks : undefined}
        onChange={change}
      />
    );
  }
  if (kind === "bool" && setting.detected) {
    return (
      <Choice
        label={label}
        options={Object.entries({ "": "detected (default)", true: "yes", false: "no" })}
        value={text}
        onChange={(choice) => set(choice ? new Literal(choice) : undefined)}
      />
    );
  }
  if (kind === "bool") {
    const fallback = setting.default === "true";
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={value === undefined ? fallback : text === "true"}
        onChange={({ target: { checked } }) =>
          set(checked === fallback && !stays ? undefined : new Literal(String(checked)))
        }
      />
    );
  }
  const shared = {
    "aria-label": label,
    "aria-invalid": remarks.some((remark) => !remark.warning),
    value: text,
    onChange: (event: { target: { value: string } }) => change(event.target.value),
  };
  if (choices) {
    return (
      <select {...shared}>
        <option value="">{setting.default ? `${setting.default} (default)` : "—"}</option>
        {[...new Set([...choices, text])].filter(Boolean).map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  return isLong ? (
    <textarea {...shared} rows={3} spellCheck={false} />
  ) : (
    <input {...shared} placeholder={setting.default} spellCheck={false} />
  );
}
