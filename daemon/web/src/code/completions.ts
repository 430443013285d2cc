import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { textsInFormula, wordsInFormula } from "./formulaCompletions";
import { columnsOf, isBare, named, quote, type Scope } from "./scope";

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
    if (!word && !context.explicit && !lead.endsWith(".")) return null;
    return offer(word, wordsInFormula(language, context.state.sliceDoc(0, context.pos - word.length), scope));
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
