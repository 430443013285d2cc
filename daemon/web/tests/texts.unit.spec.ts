import { expect, test } from "@playwright/test";
import { changesBetween } from "../src/code/changes";
import { readCopiedCells } from "../src/sheet/clipboard";
import { merge } from "../src/text/merge";
import { fingerprint, fromTyped, toTyped } from "../src/toml/value";

function seeded(seed: number) {
  let state = seed + 1;
  const below = (n: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor(state / 7) % n;
  };
  const text = (parts: string[], most: number) =>
    Array.from({ length: below(most) }, () => parts[below(parts.length)]).join("");
  return { below, text };
}

test("changes to different lines merge, even next to each other", () => {
  for (let seed = 0; seed < 500; seed++) {
    const { below } = seeded(seed);
    const versions = ["", "", "", ""]; // the base, mine, theirs, and both
    for (let line = 0; line < 8; line++) {
      const [old, author] = [`k${line} = 0\n`, below(4)];
      const now = [`k${line} = 1\n`, `k${line} = 1\nmore${line} = 1\n`, ""][below(3)];
      for (const version of [0, 1, 2, 3])
        versions[version] += [1, 2].includes(author) && [author, 3].includes(version) ? now : old;
    }
    expect(merge(versions[0], versions[1], versions[2]), `seed ${seed}`).toEqual({ text: versions[3], clashes: false });
  }
});

test("a merge keeps each key in its section, or else clashes", () => {
  const base = "[a]\nx = 1\n\n[b]\nx = 2\n";
  const [key, section] = ["y = 3\n", "\n[c]\nx = 4\n"];
  expect(merge(base, base + key, base + section)).toEqual({ text: base + key + section, clashes: false });
  expect(merge(base, base + section, base + key)).toEqual({ text: base + key + section, clashes: false });
  expect(merge(base, base + key, "[a]\nx = 1\n").clashes).toBe(true);
  expect(merge(base, base.replace("1", "5"), base.replace("1", "6").replace("2", "7"))).toEqual({
    text: base.replace("1", "5").replace("2", "7"),
    clashes: true,
  });
});

test("any text is reached by its changes, and what is typed or copied reads back", () => {
  for (let seed = 0; seed < 2000; seed++) {
    const { text } = seeded(seed);
    const [old, now] = [text(["a", "\n", "😀", "😁"], 12), text(["a", "\n", "😀", "😁"], 12)];
    const changed = changesBetween(old, now).reduceRight(
      (all, { from, to, insert }) => all.slice(0, from) + insert + all.slice(to),
      old,
    );
    expect(changed).toBe(now);

    const value = fromTyped(text(["[", "]", '"', ",", "1", "a", " ", "'", "\\"], 8));
    expect(fingerprint(fromTyped(toTyped(value))), `seed ${seed}`).toBe(fingerprint(value));

    const cells = [0, 1].map(() => [0, 1].map(() => `x${text(["a", '"', "\t", "\n", ";", ","], 4)}`));
    const quoted = (cell: string) => (/[\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    expect(readCopiedCells(cells.map((row) => `${row.map(quoted).join("\t")}\r\n`).join(""))).toEqual(cells);
  }
});
