// Gives each shop one row, with its total for each month.
import { sum } from "weft/money";
import { pivot } from "weft/pivot";

export function run(ctx: weft.Context): weft.Row[] {
  return pivot(ctx.rows, { by: ["shop"], names: "month", values: "total", combine: (totals) => sum(totals).round(2) });
}
