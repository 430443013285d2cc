import { useEffect, useEffectEvent } from "react";

export const shortcuts = {
  add: ["A", "Add a node, after the selected one"],
  configure: ["Enter", "Configure the selected node"],
  remove: ["Delete", "Delete what is selected"],
  duplicate: ["Ctrl+D", "Duplicate the selected nodes"],
  selectAll: ["Ctrl+A", "Select every node"],
  undo: ["Ctrl+Z", "Undo"],
  redo: ["Ctrl+Shift+Z", "Redo"],
  layOut: ["L", "Lay out automatically"],
  fit: ["F", "Fit the graph in view"],
  save: ["Ctrl+S", "Save"],
  run: ["Ctrl+Enter", "Run what is shown"],
  help: ["?", "Show these"],
} as const;

/** Those that a read-only daemon has no use for. */
export const editing = ["add", "remove", "duplicate", "undo", "redo", "layOut", "save"];

export type Commands = Record<keyof typeof shortcuts, () => void>;

const synonyms = new Map([
  ["backspace", "delete"],
  ["ctrl+y", "ctrl+shift+z"],
]);

export function useShortcuts(commands: Commands) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const control = event.ctrlKey || event.metaKey;
    const typed = `${control ? "ctrl+" : ""}${control && event.shiftKey ? "shift+" : ""}${event.key}`.toLowerCase();
    const names = Object.keys(shortcuts) as (keyof Commands)[];
    const name = names.find((name) => shortcuts[name][0].toLowerCase() === (synonyms.get(typed) ?? typed));
    if (name === "save") event.preventDefault(); // the browser would offer to save the page
    if (!name || event.altKey || !(event.target instanceof Element) || document.querySelector("dialog[open]")) return;
    const { target } = event;
    if (event.repeat && name === "run") return;
    const everywhere = name === "save" || name === "run";
    if (!everywhere && target.closest("input:not([type=radio]), select, textarea, .cm-editor")) return;
    if ((name === "configure" || name === "remove") && target.closest(".drawer")) return;
    if (
      name === "configure" &&
      target.closest("button, a, summary, .react-flow__edge, .react-flow__node:not(.selected)")
    )
      return;
    event.preventDefault();
    // What is being typed is committed when it loses the focus.
    if (everywhere && target instanceof HTMLElement) {
      target.blur();
      target.focus();
    }
    commands[name]();
  });
  useEffect(() => {
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  }, []);
}
