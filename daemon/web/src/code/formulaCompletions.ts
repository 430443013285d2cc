import { type Completion, snippetCompletion } from "@codemirror/autocomplete";
import type { Catalog, Column } from "../api/shapes";
import { columnsOf, isBare, named, quote, type Scope } from "./scope";

/** What may stand in quotes after `head`, the line up to there. */
export function textsInFormula(head: string, scope: Scope): Completion[] {
  if (/inputs\(\)\s*\.prop\(\s*$/.test(head)) return named(scope.tables.keys(), "class");
  if (/\bparam\(\s*$/.test(head)) return named(scope.params, "variable");
  const side = scope.reads === "pair" && /\b(left|right)\.prop\(\s*$/.exec(head)?.[1];
  if (side) return columnsOf(scope.tables.get(side));
  if (!/(prop|find|findAll|findAsOf|columns?|select|keep|flatten|explode)\(([^()]*,)?\s*$/i.test(head)) return [];
  // Blanking the calls that are closed leaves the chain that this one belongs to.
  let chain = head.replace(
    /inputs\(\)\s*\.prop\(["']([^"']*)["']\)/g,
    (_, handle) => `⟨${[...scope.tables.keys()].indexOf(handle)}⟩`,
  );
  for (let last = ""; last !== chain; ) [last, chain] = [chain, chain.replace(/\([^()]*\)/g, "")];
  const table = /⟨(\d+)⟩[.\w]*\([^()]*$/.exec(chain)?.[1];
  return columnsOf(table === undefined ? scope.columns : [...scope.tables.values()][Number(table)]);
}

/** The names of the calls that are still open, the outermost first. */
function openCalls(code: string) {
  const open: string[] = [];
  for (const [found, name] of code.matchAll(/"(?:[^"\\]|\\.)*"|'[^']*'|\/\/.*|(\w*)\(|\)/g)) {
    if (name !== undefined) open.push(name);
    else if (found === ")") open.pop();
  }
  return open;
}

const clauses = new Map([
  ["by", ["summarize", "window", "pivot"]],
  ["orderBy", ["window"]],
  ["keep", ["unpivot"]],
]);

const snippets = new Map([
  ["summarize", "summarize(by(#{key}), #{total} = #{})"],
  ["window", "window(by(#{key}), orderBy(#{order}), #{name} = #{})"],
  ["pivot", "pivot(by(#{key}), #{name}, #{})"],
  ["unpivot", 'unpivot(keep("#{}"), "name", "value")'],
]);

/** Those that are allowed inside the open calls. In a report, an aggregate hides the list function of its name. */
function functionsWithin(open: string[], all: Catalog["functions"]) {
  const inReport = clauses.get("by")?.includes(open[0] ?? "") && !clauses.has(open[1] ?? "");
  const aggregates = all.filter(({ section }) => inReport && section === "Aggregates");
  return all.filter((entry) => {
    if (clauses.has(entry.name)) return open.length === 1 && clauses.get(entry.name)?.includes(open[0] ?? "");
    if (entry.section === "Windows") return inReport && open[0] === "window";
    if (entry.section === "Aggregates") return inReport;
    if (entry.statement) return open.every((name) => ["if", "let", "do"].includes(name));
    return !aggregates.some(({ name }) => name === entry.name);
  });
}

/** What may follow `lead`, the formula up to the word that is being typed. */
export function wordsInFormula(language: string, lead: string, scope: Scope): Completion[] {
  const open = language === "formula" ? openCalls(lead) : [""];
  const isMethod = lead.endsWith(".");
  const functions = functionsWithin(open, scope.functions)
    .filter(({ statement }) => !(statement && isMethod))
    .map(({ name, signature, help, example, statement, section }) => {
      const label = name.slice(name.lastIndexOf(".") + 1);
      const isLikely =
        open.length === 0 && !isMethod ? statement : ["Reports", "Aggregates", "Windows"].includes(section);
      return snippetCompletion(snippets.get(name) ?? (signature.endsWith("()") ? `${label}()` : `${label}(#{})`), {
        label,
        type: "function",
        detail: signature.slice(signature.indexOf("(")),
        info: `${help}\n\n${example}`,
        boost: isLikely ? 0 : -20,
      });
    });
  if (isMethod) return functions;
  if (scope.reads === "pair") return [...pairColumns(scope), ...functions];
  const tables = [...scope.tables.keys()].map((label) => ({
    label,
    type: "class",
    detail: "table",
    apply: `inputs().prop(${quote(label)})`,
  }));
  const columns = columnsOf(withWritten(scope.columns, lead)).map((column) => asColumn(column, scope));
  return [...columns, ...tables, ...functions];
}

function pairColumns({ tables }: Scope): Completion[] {
  return ["left", "right"].flatMap((side) =>
    columnsOf(tables.get(side)).map((column) => ({ ...column, label: `${side}.prop(${quote(column.label)})` })),
  );
}

/** Adds the columns that the formula has made so far. */
function withWritten(columns: Column[], code: string): Column[] {
  const written = [...code.matchAll(/setProp\(\s*"([^"]+)"|(?:"([^"]+)"|(\w+))\s*=(?!=)/g)].map(
    ([, set, quoted, bare]) => set ?? quoted ?? bare ?? "",
  );
  const added = [...new Set(written)].filter((name) => !columns.some((column) => column.name === name));
  return [...columns, ...added.map((name) => ({ name, type: "" }))];
}

/** The completion replaces all of the name that was typed, and not only its last word. A key may be any name, as it is. */
function asColumn(option: Completion, { reads }: Scope): Completion {
  const name = option.label;
  if (isBare(name)) return option;
  return {
    ...option,
    apply(view, _, word, to) {
      let from = Math.max(0, to - name.length);
      while (from < word && !name.toLowerCase().startsWith(view.state.sliceDoc(from, to).toLowerCase())) from++;
      from = Math.min(from, word);
      const insert = reads === "key" && from === 0 && to === view.state.doc.length ? name : `prop(${quote(name)})`;
      view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
    },
  };
}
