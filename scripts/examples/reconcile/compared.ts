// Lists every reference with its total on each side, and allows for a cent of rounding.
import { reconcile } from "weft/reconcile";

export function run({ tables }: weft.Context<never, Record<"ledger" | "bank", weft.Table>>): weft.Row[] {
  return reconcile(tables.ledger, tables.bank, { keys: ["ref"], amount: "amount", tolerance: "0.01" });
}
