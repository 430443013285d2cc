import "./code.css";
import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder as showPlaceholder, tooltips } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Remark } from "../api/shapes";
import { classes } from "../ui/format";
import { complete } from "./completions";
import { highlighting } from "./languages";
import type { Scope } from "./scope";

interface Props {
  label: string;
  language: string;
  value: string;
  placeholder?: string;
  scope?: Scope;
  /** Absent while the text has not been checked, which leaves the underlines as they are. */
  remarks?: Remark[];
  readOnly: boolean;
  onChange: (value: string) => void;
}

const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
const fromOutside = Annotation.define<boolean>();

export function CodeEditor({ label, language, value, placeholder = "", scope, remarks, readOnly, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const isShort = language === "expression";
  const changed = useEffectEvent(onChange);
  const currentValue = useEffectEvent(() => value);
  const completions = useEffectEvent((context: CompletionContext) =>
    scope ? complete(language, scope, context) : null,
  );

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: currentValue(),
      extensions: [
        EditorView.cspNonce.of(nonce),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromOutside)))
            changed(state.doc.toString());
        }),
        // Tab moves the focus unless a completion is open, so the editor is no trap for a keyboard.
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          { key: "Enter", run: () => isShort },
        ]),
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        autocompletion({ override: [(context) => completions(context)], icons: false }),
        tooltips({ position: "fixed" }),
        isShort ? [] : lineNumbers(),
        language === "jinja" ? [] : closeBrackets(),
        showPlaceholder(placeholder),
        highlighting(language),
        bracketMatching(),
        history(),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, placeholder, readOnly, isShort]);

  useLayoutEffect(() => {
    const text = view.current?.state.doc.toString();
    if (text === undefined || text === value.replaceAll("\r\n", "\n")) return;
    view.current?.dispatch({ changes: { from: 0, to: text.length, insert: value }, annotations: fromOutside.of(true) });
  }, [value]);

  const marks = remarks && JSON.stringify(remarks);
  useEffect(() => {
    const editor = view.current;
    if (!editor || marks === undefined) return;
    // The daemon counts characters, and the editor halves of them.
    const characters = [...editor.state.doc.toString()];
    const at = (count: number) => characters.slice(0, count).join("").length;
    const diagnostics = (JSON.parse(marks) as Remark[]).map(({ from, to, warning, message, hint }) => ({
      from: at(Math.min(from, Math.max(0, characters.length - 1))),
      to: at(Math.max(to, from + 1)),
      severity: warning ? ("warning" as const) : ("error" as const),
      message: hint ? `${message}\n${hint}` : message,
    }));
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [marks]);

  return <div ref={parent} className={classes("code", isShort && "short")} />;
}
