import { useState } from "react";
import type { Alteration, ColumnChange, Diff, RowChange } from "../api/shapes";
import { MarkedText } from "../data/MarkedText";
import { count } from "../ui/format";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

interface Props {
  diff: Diff;
  /** Finds the causes of a row that was listed without them. Two versions on one reading have none but the edits. */
  explain?: (row: number) => Promise<RowChange | undefined>;
}

const Edits = ({ edits = [] }: { edits?: Alteration[] }) =>
  edits.map(({ node, at, text }, i) => (
    <div key={i} title={at}>
      In {node}: <code>{text}</code>
    </div>
  ));

function facts({ isNew, isGone, oldType, type, changed }: ColumnChange) {
  return [isNew && "new", isGone && "gone", oldType && `${oldType} → ${type}`, changed && count(changed, "cell")]
    .filter(Boolean)
    .join(", ");
}

export function TableChanges({ diff, explain }: Props) {
  const { node, added, removed, changed, same, columns = [], rows, rowEdits, problems = [], pairedBy } = diff;
  const unlisted = added + removed + changed - rows.length;
  return (
    <section aria-label={node}>
      <h2>{node}</h2>
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      <p className="help">
        {added} added, {removed} removed, {changed} changed, {same} the same. Rows are paired by{" "}
        {pairedBy.join(" and ") || "where they came from"}.
      </p>
      <Edits edits={rowEdits} />
      {columns.length > 0 && (
        <table aria-label="Columns">
          <tbody>
            <tr>
              <th>Column</th>
              <th>Change</th>
              <th>Total</th>
              <th>Edit</th>
            </tr>
            {columns.map(({ total, ...column }) => (
              <tr key={column.name}>
                <td>{column.name}</td>
                <td>{facts(column)}</td>
                <td>{total && `${total.old} → ${total.new} (${total.change})`}</td>
                <td>
                  <Edits edits={column.edits} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {rows.length > 0 && (
        <table aria-label="Rows">
          <tbody>
            <tr>
              <th>Row</th>
              <th>Is</th>
              <th>Cells</th>
            </tr>
            {rows.map((row) => (
              <ChangedRow key={`${row.oldRow} ${row.newRow}`} listed={row} explain={explain} />
            ))}
          </tbody>
        </table>
      )}
      {unlisted > 0 && <p className="help">And {count(unlisted, "other row")}.</p>}
    </section>
  );
}

const Cell = ({ text }: { text: string | null }) => (text === null ? <i>null</i> : <MarkedText text={text} />);

function ChangedRow({ listed, explain }: { listed: RowChange } & Pick<Props, "explain">) {
  const [explained, setExplained] = useState<RowChange>();
  const { act, busy, error } = useAction();
  const { kind, key, cells, newRow = 0 } = explained ?? listed;
  return (
    <tr>
      <td>{key}</td>
      <td>{kind}</td>
      <td>
        {kind === "changed" ? (
          <ul>
            {cells.map((cell) => (
              <li key={cell.column}>
                {cell.column}{" "}
                <del>
                  <Cell text={cell.old} />
                </del>{" "}
                →{" "}
                <ins>
                  <Cell text={cell.new} />
                </ins>
                <ul>
                  {explain &&
                    cell.causes?.map(({ effect, text }, i) => (
                      <li key={i}>
                        <strong>{effect}</strong> {text}
                      </li>
                    ))}
                </ul>
              </li>
            ))}
          </ul>
        ) : (
          cells.map((cell) => `${cell.column} ${cell.new ?? cell.old}`).join(", ")
        )}
        {explain && kind === "changed" && !explained && cells.some(({ causes }) => !causes) && (
          <button type="button" disabled={busy} onClick={() => act(() => explain(newRow).then(setExplained))}>
            Why?
          </button>
        )}
        <Notice tone="error">{error}</Notice>
      </td>
    </tr>
  );
}
