import { useCatalog } from "../api/catalog";
import type { Remark } from "../api/shapes";
import { sentence } from "../ui/format";
import type { Trial } from "./useTrial";

interface Props {
  trial: Trial;
  remarks: Remark[];
  onCancel: () => void;
  onDone: () => void;
}

export function DialogFooter({ trial: { error, cancel }, remarks: [first, ...others], onCancel, onDone }: Props) {
  const { readOnly } = useCatalog();
  return (
    <footer>
      <span className={!error && first?.warning ? "remark warning grow" : "remark grow"} role="status">
        {error
          ? sentence(error)
          : first && sentence(first.message) + (others.length ? `, and ${others.length} more` : "")}
      </span>
      <button
        type="button"
        onClick={() => {
          cancel();
          onCancel();
        }}
      >
        {readOnly ? "Close" : "Cancel"}
      </button>
      {!readOnly && (
        <button type="button" className="primary" onClick={onDone}>
          Done
        </button>
      )}
    </footer>
  );
}
