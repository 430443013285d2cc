import { Dialog } from "../ui/Dialog";
import { shortcuts } from "./useShortcuts";

const ofTheCanvas = [
  ["Tab", "Go from node to node; Enter selects one"],
  ["Arrows", "Move the selected nodes, or go from cell to cell"],
  ["Shift+drag", "Select several nodes"],
];

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog label="Keyboard shortcuts" className="small" onClose={onClose}>
      <h2>Keyboard shortcuts</h2>
      <dl className="shortcuts">
        {[...Object.values(shortcuts), ...ofTheCanvas].map(([keys, does]) => (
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
