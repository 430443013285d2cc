const bare = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const looksLikeKey = (name: string) => /(id|key|code|no|number|sku)$/.test(bare(name));

/** The columns that two tables have in common, the likeliest key first. A table of details mostly starts with its key. */
export function sharedKeys(ours: string[], theirs: string[]) {
  const likelihood = (name: string) => 2 * Number(looksLikeKey(name)) + Number(name === theirs[0]);
  return ours.filter((name) => theirs.includes(name)).sort((a, b) => likelihood(b) - likelihood(a));
}

/** Returns our column and theirs. One such as customer_id, for the id of a table named customers, beats any shared name. */
export function guessKey(ours: string[], theirs: string[], theirName: string): [ours: string, theirs: string] {
  const stems = [bare(theirName), bare(theirName).replace(/s$/, "")];
  for (const own of ours) {
    const theirKey = theirs.find((name) => looksLikeKey(name) && stems.some((stem) => bare(own) === stem + bare(name)));
    if (theirKey !== undefined) return [own, theirKey];
  }
  const [shared] = sharedKeys(ours, theirs);
  return [shared ?? ours[0] ?? "key", shared ?? theirs[0] ?? "key"];
}
