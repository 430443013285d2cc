import { X } from "lucide-react";
import { useCatalog } from "../api/catalog";
import type { Setting } from "../api/shapes";
import { CodeEditor } from "../code/CodeEditor";
import { get, listOf, makeTable, type Path, textOf, type Value } from "../toml/value";
import { words } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Segmented } from "../ui/Segmented";
import { AddButton, Control, Fields, Labelled, Remarks } from "./Field";
import { useSetting } from "./form";
import { sharedKeys } from "./keyGuess";
import { OutputFields, type Side, sides } from "./OutputFields";

const joinTypes = new Map([
  ["inner", "Keeps only the rows that have a match."],
  ["left", "Keeps every left row, with or without a match."],
  ["right", "Keeps every right row, with or without a match."],
  ["full", "Keeps every row of both sides."],
  ["semi", "Keeps the left rows that have a match, each once, with only their own columns."],
  ["anti", "Keeps the left rows that have no match."],
]);

const pairSettings = ["where", "closest", "oneToOne"];

const keyTexts = (pair: Value) => ({
  left: textOf(get(pair, ["left"]) ?? pair),
  right: textOf(get(pair, ["right"]) ?? pair),
});

export function JoinForm({ settings, path, pending }: { settings: Setting[]; path: Path; pending: boolean }) {
  const type = useSetting([...path, "joinType"]);
  const keys = useSetting([...path, "keys"]);
  const sharedColumns = useSetting([...path, "sharedColumns"]);
  const chosen = textOf(type.value) || "inner";
  const pairs = listOf(keys.value).length ? listOf(keys.value) : [""];
  // An empty key would be a mistake, and a join with a test may have none.
  const setPair = (at: number, pair?: Value) => {
    if (pairs.length === 1) keys.set(pair ? [pair] : undefined);
    else if (pair === undefined) keys.remove(at);
    else keys.setIn([String(at)], pair);
  };
  const [left = [], right = []] = sides.map((side) => keys.scope.tables.get(side)?.map((column) => column.name));
  const shared = sharedKeys(left, right).filter((name) => !pairs.includes(name));
  return (
    <>
      <Labelled label="Join type" help={joinTypes.get(chosen)}>
        <Segmented label="Join type" options={[...joinTypes.keys()]} value={chosen} onChange={type.set} />
      </Labelled>
      <Labelled
        label="Keys"
        help="Each side is a column or an expression, such as lower(email). Rows match when every pair does."
      >
        {pairs.map((pair, i) => (
          <KeyPair key={i} path={[...path, "keys", String(i)]} pair={pair} onChange={(pair) => setPair(i, pair)} />
        ))}
        <Remarks remarks={keys.remarks} />
        <div className="row wrap">
          <AddButton text="Add a pair" onClick={() => keys.set([...pairs, ""])} />
          {shared.slice(0, 4).map((name) => (
            <AddButton
              key={name}
              text={`Match on ${name}`}
              onClick={() => keys.set([...pairs.filter(Boolean), name])}
            />
          ))}
        </div>
      </Labelled>
      {settings
        .filter(({ name = "" }) => pairSettings.includes(name))
        .map(({ name = "", ...setting }) => (
          <Labelled key={name} label={words(name)} help={setting.help}>
            <Control
              setting={{ ...setting, code: setting.code && "expression" }}
              path={[...path, name]}
              label={words(name)}
              reads="pair"
            />
          </Labelled>
        ))}
      <OutputFields
        onlyLeft={chosen === "semi" || chosen === "anti"}
        path={[...path, "outputFields"]}
        keys={pairs.map(keyTexts)}
        keepsLeft={textOf(sharedColumns.value) !== "right"}
        pending={pending}
      />
      <Fields
        settings={settings.filter(
          ({ name = "" }) => !["joinType", "keys", "outputFields", ...pairSettings].includes(name),
        )}
        path={path}
        first={0}
      />
    </>
  );
}

function KeyPair({ path, pair, onChange }: { path: Path; pair: Value; onChange: (pair?: Value) => void }) {
  const { readOnly } = useCatalog();
  const whole = useSetting(path);
  const parts = { left: useSetting([...path, "left"]), right: useSetting([...path, "right"]) };
  const texts = keyTexts(pair);
  const number = Number(path.at(-1)) + 1;
  const editor = (side: Side) => (
    <CodeEditor
      label={`${side} key ${number}`}
      language="expression"
      placeholder={side}
      value={texts[side]}
      scope={{ ...whole.scope, columns: whole.scope.tables.get(side) ?? [], reads: "key" }}
      remarks={whole.isChecked ? [...whole.remarks, ...parts[side].remarks] : undefined}
      readOnly={readOnly}
      onChange={(text) => {
        const now = { ...texts, [side]: text };
        onChange(now.left === now.right ? text : makeTable(now));
      }}
    />
  );
  return (
    <>
      <div className="entry pair">
        {editor("left")} <span>=</span> {editor("right")}
        <IconButton icon={X} label={`Remove key ${number}`} onClick={() => onChange()} />
      </div>
      <Remarks remarks={[...whole.remarks, ...parts.left.remarks, ...parts.right.remarks]} />
    </>
  );
}
