// Adds tax to each invoice, and splits it into instalments that add up to the cent.
import { money } from "weft/money";

type Invoice = { invoice: string; net: number | string; taxPercent: number; parts: number };

export function row({ invoice, net, taxPercent, parts }: Invoice): weft.Row[] {
  const gross = money(net).times(taxPercent).dividedBy(100, 2).plus(net);
  return gross.allocate(Array(parts).fill(1)).map((due, i) => ({ invoice, gross, part: i + 1, due }));
}
