import { hunks, linesOf } from "../text/merge";

/** The least replacements that turn one text into another, so that the cursor stays by its own characters. */
export function changesBetween(old: string, now: string) {
  const lines = linesOf(old);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length);
  return hunks(lines, linesOf(now)).map((hunk) => {
    const [from = 0, to = 0] = [starts[hunk.from], starts[hunk.to]];
    const [gone, come] = [[...old.slice(from, to)], [...hunk.lines.join("")]];
    const most = Math.min(gone.length, come.length);
    let [head, tail] = [0, 0];
    while (head < most && gone[head] === come[head]) head++;
    while (head + tail < most && gone.at(-1 - tail) === come.at(-1 - tail)) tail++;
    return {
      from: from + gone.slice(0, head).join("").length,
      to: to - gone.slice(gone.length - tail).join("").length,
      insert: come.slice(head, come.length - tail).join(""),
    };
  });
}
