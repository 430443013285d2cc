import { CircleX, TriangleAlert } from "lucide-react";
import type { Remark } from "../api/shapes";
import { sentence } from "../ui/format";

import { Notice } from "../ui/Notice";
import type { ColumnCheck } from "./useColumnCheck";

interface Props {
  remarks: Remark[];
  onOpen: (remark: Remark) => void;
}

export function Problems({ label = "Problems", remarks, onOpen }: Props & { label?: string }) {
  return (
    <ul className="problems" aria-label={label}>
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

/** All that is wrong with a draft, and what could not be checked. */
export function ProblemsPanel({ remarks, check, onOpen }: Props & { check: ColumnCheck }) {
  const { unchecked, pending, error } = check;
  return (
    <div className="problems-panel">
      {remarks.length > 0 ? (
        <Problems remarks={remarks} onOpen={onOpen} />
      ) : (
        <p className="blank">{pending ? "Checking the columns…" : "No problems were found."}</p>
      )}
      {unchecked.length > 0 && <Problems label="Not checked" remarks={unchecked} onOpen={onOpen} />}
      <Notice tone="warning">{error && `The columns could not be checked: ${error}`}</Notice>
    </div>
  );
}
