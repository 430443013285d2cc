// The form that a spec's settings make.
import { ArrowUp, Plus, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Remark, Setting } from "../api/shapes";
import { FileButtons } from "../files/FileButtons";
import { freeName, isList, isTable, isTypable, listOf, type Path, tableOf, type Value } from "../toml/value";
import { sentence, words } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { NameInput } from "../ui/NameInput";
import { Segmented } from "../ui/Segmented";
import { useSetting } from "./form";
import { Input, type InputProps } from "./Input";
import { NextTimes } from "./NextTimes";

export function Labelled({ label, help, children }: { label: string; help?: string; children: ReactNode }) {
  return (
    <div className="field">
      <span className="label" title={help}>
        {label}
      </span>
      {children}
      {help && <span className="help">{help}</span>}
    </div>
  );
}

export function Remarks({ remarks }: { remarks: Remark[] }) {
  return remarks.map(({ message, hint, warning }, i) => (
    <span key={i} className={warning ? "remark warning" : "remark"}>
      {sentence(message)}
      {hint && ` — ${hint}`}
    </span>
  ));
}

export function Field({ setting, path }: { setting: Setting; path: Path }) {
  const label = words(setting.name ?? "");
  return (
    <Labelled label={setting.required ? `${label} *` : label} help={setting.help}>
      <Control setting={setting} path={path} label={label} />
    </Labelled>
  );
}

/** Shows the settings that are required, given or hold code, and the first few. The rest are one click away. */
export function Fields({ settings, path, first = 2 }: { settings: Setting[]; path: Path; first?: number }) {
  const { value } = useSetting(path);
  const [given] = useState(tableOf(value));
  const [expanded, setExpanded] = useState(false);
  const rare = settings.filter(
    ({ name = "", required, code }, i) =>
      i >= first && !required && !code && !given.has(name) && !tableOf(value).has(name),
  );
  const hidden = expanded || rare.length < 2 ? [] : rare;
  return (
    <>
      {settings
        .filter((setting) => !hidden.includes(setting))
        .map((setting) => (
          <Field key={setting.name} setting={setting} path={[...path, setting.name ?? ""]} />
        ))}
      {hidden.length > 0 && (
        <button type="button" className="link more" onClick={() => setExpanded(true)}>
          More: {hidden.map(({ name = "" }) => words(name).toLowerCase()).join(", ")}
        </button>
      )}
    </>
  );
}

function blank({ kind, enum: choices }: Setting): Value {
  if (kind === "list") return [];
  return ["map", "record", "object"].includes(kind) ? new Map() : (choices?.[0] ?? "");
}

const anyValue: Setting = { kind: "value" };

export function Control(props: InputProps) {
  const { setting, path, label } = props;
  const { value, set, remarks } = useSetting(path);
  const otherForm = useRef<Value>(undefined); // kept for a change of mind
  const written = isList(value) && !isTypable(value) ? "list" : isTable(value) ? "map" : "value";
  const kind = setting.orText && typeof value === "string" ? "text" : setting.kind === "value" ? written : setting.kind;
  const Nested = new Map([
    ["list", List],
    ["map", Entries],
    ["record", Entries],
    ["object", Group],
  ]).get(kind);
  return (
    <div className="control">
      {setting.orText && (
        <Segmented
          label={`Form of ${label}`}
          options={["Text", "Table"]}
          value={kind === "text" ? "Text" : "Table"}
          onChange={(form) => {
            set(otherForm.current ?? (form === "Text" ? "" : blank(setting)));
            otherForm.current = value;
          }}
        />
      )}
      {Nested ? (
        <Nested {...props} />
      ) : (
        <Input {...props} setting={{ ...setting, kind }} stays={props.stays || setting.orText} />
      )}
      <FileButtons setting={setting} path={path} />
      <Remarks remarks={remarks} />
    </div>
  );
}

function List({ setting: { elem = anyValue }, path, label, stays }: InputProps) {
  const { value, set, insert, remove, move } = useSetting(path);
  const items = listOf(value);
  if (typeof value === "string") return <Input setting={{ kind: "text" }} path={path} label={label} />;
  if (isTable(value)) return <Entries setting={anyValue} path={path} label={label} stays={stays} />;
  return (
    <>
      {items.map((_, i) => (
        <div key={i} className="entry">
          <Control setting={elem} path={[...path, String(i)]} label={`${label} ${i + 1}`} stays />
          <IconButton
            icon={ArrowUp}
            label={`Move ${label} ${i + 1} up`}
            disabled={i === 0}
            onClick={() => move(i, i - 1)}
          />
          <IconButton
            icon={X}
            label={`Remove ${label} ${i + 1}`}
            onClick={() => (items.length > 1 || stays ? remove(i) : set())}
          />
        </div>
      ))}
      <AddButton label={`Add to ${label}`} onClick={() => insert(blank(elem))} />
    </>
  );
}

function Entries({ setting: { elem = anyValue }, path, label, stays }: InputProps) {
  const { value, set, setIn, rename } = useSetting(path);
  const entries = tableOf(value);
  return (
    <>
      {[...entries.keys()].map((key, i) => (
        <div key={i} className="entry">
          <NameInput
            label={`Name ${i + 1} in ${label}`}
            value={key}
            problem={(name) => (name ? entries.has(name) && `There is a ${name} already` : "It needs a name")}
            onCommit={(name) => rename(key, name)}
          />
          <Control setting={elem} path={[...path, key]} label={`Value ${i + 1} in ${label}`} stays />
          <IconButton
            icon={X}
            label={`Remove ${key}`}
            onClick={() => (entries.size > 1 || stays ? setIn([key]) : set())}
          />
        </div>
      ))}
      <AddButton
        label={`Add to ${label}`}
        onClick={() => setIn([freeName("name", (key) => entries.has(key))], blank(elem))}
      />
    </>
  );
}

function Group({ setting, path, label, stays }: InputProps) {
  const { value, set } = useSetting(path);
  const optional = !stays && !setting.required;
  if (value === undefined && optional) return <AddButton label={`Add ${label}`} onClick={() => set(new Map())} />;
  return (
    <div className="entry">
      <fieldset aria-label={label}>
        <Fields settings={setting.fields ?? []} path={path} first={3} />
        {path.join() === "schedule" && <NextTimes schedule={value} />}
      </fieldset>
      {optional && <IconButton icon={X} label={`Remove ${label}`} onClick={() => set()} />}
    </div>
  );
}

export function AddButton({ label, text = "Add", onClick }: { label?: string; text?: string; onClick: () => void }) {
  if (useCatalog().readOnly) return null;
  return (
    <button type="button" className="add" aria-label={label} onClick={onClick}>
      <Plus /> {text}
    </button>
  );
}
