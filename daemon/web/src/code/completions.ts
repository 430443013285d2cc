import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import type { Catalog, Column } from "../api/shapes";

/** The names that code in a node can use. */
export interface Scope {
  functions: Catalog["functions"];
  /** By handle. */
  tables: ReadonlyMap<string, Column[]>;
  columns: Column[];
  params: string[];
}

export const quote = (text: string) => JSON.stringify(text);

const isBare = (name: string) => /^[A-Za-z_]\w*$/.test(name);
const named = (names: Iterable<string>, type: string): Completion[] => [...names].map((label) => ({ label, type }));
const columnsOf = (columns: Column[] = []): Completion[] =>
  columns.map(({ name, type }) => ({ label: name, detail: type, type: "property", boost: 1 }));

export function complete(language: string, scope: Scope, context: CompletionContext): CompletionResult | null {
  const before = context.state.sliceDoc(Math.max(0, context.pos - 2000), context.pos);
  const offer = (typed: string, options: Completion[]) => ({ from: context.pos - typed.length, options });
  const line = before.slice(before.lastIndexOf("\n") + 1);
  // A template's prose has apostrophes, so only its last tag is looked at.
  const code = language === "jinja" ? /\{[{%](?:(?![}%]\}).)*$/.exec(line)?.[0] : line;
  if (code === undefined) return null;
  const [, head = "", inText] = /^((?:[^"']|"[^"]*"|'[^']*')*)(?:["'](.*))?$/.exec(code) ?? [];
  if (head.includes("//") && language !== "jinja") return null;
  const word = /\w*$/.exec(head)?.[0] ?? "";
  const lead = head.slice(0, head.length - word.length);
  if (language === "formula" || language === "expression") {
    if (inText !== undefined) return offer(inText, textsInFormula(head, scope));
    return word || context.explicit || lead.endsWith(".") ? offer(word, wordsInFormula(language, lead, scope)) : null;
  }
  if (language === "sql" || language === "soql") {
    return inText === undefined && /(^|[^:]):$/.test(lead) ? offer(word, named(scope.params, "variable")) : null;
  }
  if (inText !== undefined) {
    const [, owner] = /([\w.]+(?:\["[^"]*"\])?)(?:\[|\.find(?:All)?\()$/.exec(head) ?? [];
    return owner === undefined ? null : offer(inText, members(owner, scope, true));
  }
  const [, owner] = /([\w.]+(?:\[[^\]]*\])?)\.$/.exec(lead) ?? [];
  if (owner !== undefined) return offer(word, members(owner, scope, false).map(bracketed));
  if (!word && !context.explicit) return null;
  if (language === "javascript")
    return offer(word, named(["ctx", "row", "console", "function", "return", "const"], "keyword"));
  return offer(
    word,
    /\|\s*$/.test(lead) ? named(filters, "function") : named(["inputs", "rows", "row", "params", "run"], "variable"),
  );
}

const filters = "length join default round upper lower trim replace first last sort sum map selectattr tojson".split(
  " ",
);

function textsInFormula(head: string, scope: Scope): Completion[] {
  if (/inputs\(\)\s*\.prop\(\s*$/.test(head)) return named(scope.tables.keys(), "class");
  if (/\bparam\(\s*$/.test(head)) return named(scope.params, "variable");
  if (!/(prop|find|findAll|findAsOf|columns?)\(([^()]*,)?\s*$/i.test(head)) return [];
  // Blanking the calls that are closed leaves the chain that this one belongs to.
  let chain = head.replace(
    /inputs\(\)\s*\.prop\(["']([^"']*)["']\)/g,
    (_, handle) => `⟨${[...scope.tables.keys()].indexOf(handle)}⟩`,
  );
  for (let last = ""; last !== chain; ) [last, chain] = [chain, chain.replace(/\([^()]*\)/g, "")];
  const table = /⟨(\d+)⟩[.\w]*\([^()]*$/.exec(chain)?.[1];
  return columnsOf(table === undefined ? scope.columns : [...scope.tables.values()][Number(table)]);
}

function wordsInFormula(language: string, lead: string, scope: Scope): Completion[] {
  const startsStatement = language === "formula" && lead.trim() === "";
  const functions = scope.functions
    .filter(({ statement }) => !statement || (language === "formula" && !lead.endsWith(".")))
    .map(({ name, signature, help, example, statement }) => {
      const label = name.slice(name.lastIndexOf(".") + 1);
      return snippetCompletion(signature.endsWith("()") ? `${label}()` : `${label}(#{})`, {
        label,
        type: "function",
        detail: signature.slice(signature.indexOf("(")),
        info: `${help}\n\n${example}`,
        boost: statement === startsStatement ? 0 : -20,
      });
    });
  if (lead.endsWith(".")) return functions;
  const tables = [...scope.tables.keys()].map((label) => ({
    label,
    type: "class",
    detail: "table",
    apply: `inputs().prop(${quote(label)})`,
  }));
  const columns = columnsOf(scope.columns).map((column) =>
    isBare(column.label) ? column : { ...column, apply: `prop(${quote(column.label)})` },
  );
  return [...columns, ...tables, ...functions];
}

/** What a script or a template can read of an object. Any that is unknown is taken to be a row. */
function members(owner: string, scope: Scope, inQuotes: boolean): Completion[] {
  const path = owner.replace(/^ctx\./, "");
  const [, dotted, quoted] = /^(?:tables|inputs)(?:\.(\w+)|\["([^"]*)"\])$/.exec(path) ?? [];
  const table = path === "rows" ? scope.columns : scope.tables.get(dotted ?? quoted ?? "");
  if (table)
    return inQuotes ? columnsOf(table) : named(["find", "findAll", "rows", "length", "map", "filter"], "method");
  if (path === "ctx") return named(["rows", "tables", "params", "run", "state", "raise"], "variable");
  if (path === "tables" || path === "inputs") return named(scope.tables.keys(), "class");
  if (path === "params") return named(scope.params, "variable");
  if (path === "run") return named(["id", "workflow", "date", "scheduledAt", "lastSuccessAt"], "variable");
  if (path === "console") return named(["log", "warn", "error"], "method");
  return columnsOf(scope.columns);
}

/** A name that cannot follow a dot replaces the dot with brackets. */
function bracketed(option: Completion): Completion {
  if (isBare(option.label)) return option;
  const insert = `[${quote(option.label)}]`;
  return {
    ...option,
    apply: (view, _, from, to) =>
      view.dispatch({ changes: { from: from - 1, to, insert }, selection: { anchor: from - 1 + insert.length } }),
  };
}
