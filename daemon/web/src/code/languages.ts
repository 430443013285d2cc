import { HighlightStyle, StreamLanguage, type StreamParser, syntaxHighlighting } from "@codemirror/language";
import { typescript } from "@codemirror/legacy-modes/mode/javascript";
import { jinja2 } from "@codemirror/legacy-modes/mode/jinja2";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const formula = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    { regex: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/, token: "string" },
    { regex: /(?:true|false|null|current)\b/, token: "atom" },
    { regex: /\d+(?:\.\d+)?/, token: "number" },
    { regex: /\w+(?=\()/, token: "keyword" },
    { regex: /\w+/ },
  ],
  languageData: { commentTokens: { line: "//" } },
});

const parsers = new Map<string, StreamParser<unknown>>([
  ["formula", formula],
  ["expression", formula],
  ["javascript", typescript],
  ["jinja", jinja2],
  ["sql", standardSQL],
  ["soql", standardSQL],
  ["toml", toml],
]);

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.string, class: "code-text" },
  { tag: [tags.number, tags.atom, tags.bool, tags.null], class: "code-value" },
  { tag: [tags.keyword, tags.tagName, tags.propertyName], class: "code-word" },
]);

/** A language that only a plugin knows is plain text. */
export function highlighting(language: string): Extension {
  const parser = parsers.get(language);
  return parser ? [StreamLanguage.define(parser), syntaxHighlighting(colours)] : [];
}
