import { useCatalog } from "../api/catalog";
import { useMay } from "../people/session";
import { Dialog } from "../ui/Dialog";
import { editing, shortcuts } from "./useShortcuts";
import { useWorkspace } from "./workspace";

const ofTheCanvas = [
  ["Tab", "Go from node to node; Enter selects one"],
  ["Shift+drag", "Select several nodes"],
  ["Ctrl+C", "Copy the selected nodes"],
];

const ofDrawing = [
  ["Ctrl+X, Ctrl+V", "Cut nodes; paste them, in any workflow"],
  ["Arrows", "Move the selected nodes"],
];

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const { readOnly } = useCatalog();
  const mayRun = useMay("operator", useWorkspace().workflow);
  const offered = Object.entries(shortcuts).flatMap(([name, keys]) =>
    (readOnly && editing.includes(name)) || (name === "run" && !mayRun) ? [] : [keys],
  );
  return (
    <Dialog label="Keyboard shortcuts" className="small" onClose={onClose}>
      <h2>Keyboard shortcuts</h2>
      <dl className="shortcuts">
        {[...offered, ...ofTheCanvas, ...(readOnly ? [] : ofDrawing)].map(([keys, does]) => (
          <div key={keys}>
            <dt>{does}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
      <footer>
        <span className="help grow">On a Mac, ⌘ stands for Ctrl.</span>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
