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
import { changesBetween } from "./changes";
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
  /** Where the cursor is to go, each time that this is another object. Both count from 1. */
  goTo?: { line: number; column: number };
  /** Takes the place of the editor's own history. */
  steps?: { undo: () => void; redo: () => void };
  onChange: (value: string) => void;
}

const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
const fromOutside = Annotation.define<boolean>();

function stepKeys({ undo, redo }: NonNullable<Props["steps"]>) {
  return Object.entries({ "Mod-z": undo, "Mod-Shift-z": redo, "Mod-y": redo }).map(([key, step]) => ({
    key,
    run() {
      step();
      return true;
    },
  }));
}

export function CodeEditor(props: Props) {
  const { label, language, value, placeholder = "", scope, remarks, readOnly, goTo, steps, onChange } = props;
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
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...(steps ? stepKeys(steps) : historyKeymap)]),
        autocompletion({ override: [(context) => completions(context)], icons: false }),
        tooltips({ position: "fixed" }),
        isShort ? [] : lineNumbers(),
        language === "jinja" ? [] : closeBrackets(),
        showPlaceholder(placeholder),
        highlighting(language),
        bracketMatching(),
        steps ? [] : history(),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, placeholder, readOnly, isShort, steps]);

  useLayoutEffect(() => {
    const [text, wanted] = [view.current?.state.doc.toString(), value.replaceAll("\r\n", "\n")];
    if (text === undefined || text === wanted) return;
    view.current?.dispatch({ changes: changesBetween(text, wanted), annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !goTo) return;
    const line = editor.state.doc.line(Math.max(1, Math.min(goTo.line, editor.state.doc.lines)));
    const anchor = line.from + [...line.text].slice(0, Math.max(0, goTo.column - 1)).join("").length;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    editor.focus();
  }, [goTo]);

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
