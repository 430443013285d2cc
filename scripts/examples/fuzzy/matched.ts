// Gives each payment the customer whose name is most like its payer's.
import { nameMatcher } from "weft/fuzzy";

type Tables = { payments: weft.Table; customers: weft.Table<{ id: number; name: string }> };

export function run(ctx: weft.Context<never, Tables>): weft.Row[] {
  const findCustomer = nameMatcher(ctx.tables.customers, "name");
  return ctx.tables.payments.map((payment) => {
    const match = findCustomer(payment.payer);
    if (match?.ambiguous) ctx.raise("warning", `${payment.payer} fits several customers`, payment);
    payment.customer = match?.row.id;
    payment.score = match && Math.round(match.score * 100);
    return payment;
  });
}
