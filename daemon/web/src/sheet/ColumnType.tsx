import { put, type Table, tableOf, textOf } from "../toml/value";
import { Choice } from "../ui/Choice";

const types = Object.entries({
  text: "text",
  int: "whole number",
  decimal: "number, as 1,234.5",
  "decimal,": "number, as 1.234,5",
  bool: "true or false",
  date: "date",
  datetime: "date and time",
  timestamp: "timestamp",
});

const dateOrders = Object.entries({ "": "year, month, day", dmy: "day, month, year", mdy: "month, day, year" });

interface Props {
  number: number;
  column: Table;
  /** What its cells make it, while it has no type. */
  written?: string;
  onChange: (column: Table) => void;
}

export function ColumnType({ number, column, written, onChange }: Props) {
  const [type = "", mark, order] = ["type", "decimalMark", "dateOrder"].map((key) => textOf(column.get(key)));
  const isTime = (type: string) => /^(date|time)/.test(type);
  const change = (settings: Record<string, string | false | undefined>) =>
    onChange(
      Object.entries(settings).reduce((all, [key, text]) => tableOf(put(all, [key], text || undefined)), column),
    );
  return (
    <>
      <Choice
        label={`Type of column ${number}`}
        options={[["", written && !type ? `${written}, as written` : "as written"], ...types]}
        value={mark === "," ? `${type},` : type}
        onChange={(choice) =>
          change({
            type: choice.replace(",", ""),
            decimalMark: choice.endsWith(",") && ",",
            dateOrder: isTime(choice) && order,
          })
        }
      />
      {isTime(type) && (
        <Choice
          label={`Date order of column ${number}`}
          options={dateOrders}
          value={order === "ymd" ? "" : order}
          onChange={(dateOrder) => change({ dateOrder })}
        />
      )}
    </>
  );
}
