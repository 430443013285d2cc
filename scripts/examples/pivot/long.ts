// Gives one row for each month in which a shop sold something.
import { money } from "weft/money";
import { unpivot } from "weft/pivot";

export function run(ctx: weft.Context): weft.Row[] {
  return unpivot(ctx.rows, { keep: ["shop"], names: "month", values: "total" })
    .filter((sale) => sale.total !== null)
    .map((sale) => ({ ...sale, total: money(sale.total).round(2) }));
}
