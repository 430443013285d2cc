import { CircleX, TriangleAlert } from "lucide-react";
import type { Remark } from "../api/shapes";
import { sentence } from "../ui/format";

export function Problems({ remarks, onOpen }: { remarks: Remark[]; onOpen: (remark: Remark) => void }) {
  return (
    <ul className="problems" aria-label="Problems">
      {remarks.map((remark, i) => (
        <li key={i}>
          <button type="button" onClick={() => onOpen(remark)}>
            {remark.warning ? <TriangleAlert className="warning" /> : <CircleX className="error" />}
            <span className="grow">
              {sentence(remark.message)}
              {remark.hint && <span className="help">{remark.hint}</span>}
            </span>
            {remark.line > 0 && <span className="help line">line {remark.line}</span>}
          </button>
        </li>
      ))}
    </ul>
  );
}
