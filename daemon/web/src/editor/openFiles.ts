import type { OpenFile } from "./OpenFile";

/** A file stays open, with its changes and its steps to undo, while other pages are looked at. */
export const openFiles = new Map<string, OpenFile>();

/** The texts of scripts that have not been saved, by workflow and path. */
export const openScripts = new Map<string, { base: string; text: string }>();

export const hasUnsavedChanges = (name: string) => openFiles.get(name)?.isDirty === true;

addEventListener("beforeunload", (event) => {
  if (openScripts.size > 0 || [...openFiles.values()].some((file) => file.isDirty || file.held)) event.preventDefault();
});
