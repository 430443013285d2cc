import { diffArrays } from "diff";

/** The lines from `from` up to `to` give way to others. */
interface Hunk {
  from: number;
  to: number;
  lines: string[];
}

export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function hunks(base: string[], changed: string[]): Hunk[] {
  const found: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, changed)) {
    if ((added || removed) && found.at(-1)?.to !== at) found.push({ from: at, to: at, lines: [] });
    const last = found.at(-1);
    if (!added) at += value.length;
    if (last && added) last.lines = last.lines.concat(value);
    if (last && removed) last.to = at;
  }
  // Lines that were each changed in their place are as many changes.
  return found.flatMap(({ from, to, lines }) =>
    to - from === lines.length
      ? lines.map((line, i) => ({ from: from + i, to: from + i + 1, lines: [line] }))
      : { from, to, lines },
  );
}

const isHeader = (line: string) => /^\s*\[/.test(line);
const isInsertion = ({ from, to }: Hunk) => from === to;
const opensSection = ({ lines }: Hunk) => isHeader(lines.find((line) => !/^\s*(#|$)/.test(line)) ?? "");

/** Whether the keys that one hunk adds would fall into another section of TOML because of the other. */
function strands(keys: Hunk, other: Hunk, base: string[]) {
  if (!isInsertion(keys) || opensSection(keys) || keys.from !== other.to) return false;
  if (isInsertion(other)) return !opensSection(other) && other.lines.some(isHeader);
  return base.slice(other.from, other.to).some(isHeader) !== other.lines.some(isHeader);
}

const endingLines = (text: string) => linesOf(text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** Makes both sets of changes to a text. Where they touch the same lines they clash, and mine stand. */
export function merge(base: string, mine: string, theirs: string): { text: string; clashes: boolean } {
  if (mine === base || mine === theirs) return { text: theirs, clashes: false };
  if (base === "") return { text: mine, clashes: theirs !== "" };
  const lines = endingLines(base);
  const own = hunks(lines, endingLines(mine));
  const others = hunks(lines, endingLines(theirs)).filter(
    (other) =>
      !own.some(
        ({ from, to, lines }) => from === other.from && to === other.to && lines.join("") === other.lines.join(""),
      ),
  );
  const fitting = others.filter(
    (b) => !own.some((a) => (a.from < b.to && b.from < a.to) || strands(a, b, lines) || strands(b, a, lines)),
  );
  const all = [...fitting, ...own].sort(
    (a, b) => a.from - b.from || a.to - b.to || Number(opensSection(a)) - Number(opensSection(b)),
  );
  let [text, at] = ["", 0];
  for (const hunk of all) [text, at] = [text + lines.slice(at, hunk.from).join("") + hunk.lines.join(""), hunk.to];
  text += lines.slice(at).join("");
  const endsOpen = !mine.endsWith("\n") && !theirs.endsWith("\n");
  return { text: endsOpen ? text.replace(/\n$/, "") : text, clashes: fitting.length < others.length };
}
