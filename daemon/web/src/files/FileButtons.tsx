import { FileCode, FolderOpen } from "lucide-react";
import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Setting } from "../api/shapes";
import { useSetting } from "../configure/form";
import { specOf } from "../editor/draft";
import { get, type Path, textOf } from "../toml/value";
import { FileChooser } from "./FileChooser";
import { ScriptDialog } from "./ScriptDialog";

/** Stands under a setting that names a file to read, and is nothing under any other. */
export function FileButtons({ setting, path }: { setting: Setting; path: Path }) {
  const { types, readOnly } = useCatalog();
  const { trial, value, set, scope } = useSetting(path);
  const [opened, setOpened] = useState<"chooser" | "script">();
  const isScript = setting.names === "script";
  const owner = () => specOf(types, textOf(get(trial.document, [...path.slice(0, -1), "type"])));
  if (readOnly || !(isScript || (setting.name === "path" && owner()?.readsFiles))) return null;
  const close = () => setOpened(undefined);
  return (
    <div className="row">
      <button type="button" className="add" onClick={() => setOpened("chooser")}>
        <FolderOpen /> Choose a file
      </button>
      {isScript && value && (
        <button type="button" className="add" onClick={() => setOpened("script")}>
          <FileCode /> Edit the script
        </button>
      )}
      {opened === "chooser" && <FileChooser onChoose={(file) => set(asSetting(file, !isScript))} onClose={close} />}
      {opened === "script" && <ScriptDialog path={textOf(value)} scope={scope} onClose={close} />}
    </div>
  );
}

/** A file's name must be neither expanded nor taken for a pattern. */
function asSetting(file: string, isGlob: boolean) {
  return isGlob ? file.replace(/[*?[{]/g, "[$&]") : file.replaceAll("${", () => "$${");
}
