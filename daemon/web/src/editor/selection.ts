// What is selected is a set of keys, which are also React Flow's ids. It puts those in CSS selectors, so they are escaped.

export interface Picked {
  node: string;
  /** The position of a wire into that node. */
  wire?: number;
}

export const keyOf = ({ node, wire }: Picked) => encodeURIComponent(node) + (wire === undefined ? "" : `/${wire}`);

export function fromKey(key: string): Picked {
  const [node = "", wire] = key.split("/");
  return { node: decodeURIComponent(node), wire: wire === undefined ? undefined : Number(wire) };
}
