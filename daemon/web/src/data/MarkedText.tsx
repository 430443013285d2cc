// Spaces at either end, runs of them, and whatever else would be drawn as a space or as nothing.
const unseen = /(^ +| +$| {2,}|\r\n|(?! )[\p{Cc}\p{Z}\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff])/u;

const signs = new Map([
  ["\n", "↵"],
  ["\r\n", "↵"],
  ["\t", "→"],
  ["\u00a0", "°"],
]);

const codeOf = (text: string) => `U+${text.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
const signOf = (text: string) => signs.get(text) ?? (text.startsWith(" ") ? "·".repeat(text.length) : "¤");

/** Shows what would make two texts look alike that are not. */
export function MarkedText({ text, keepsLines }: { text: string; keepsLines?: boolean }) {
  return text.split(unseen).map((part, i) =>
    i % 2 === 0 ? (
      part
    ) : (
      <mark key={i} className="unseen" title={codeOf(part)}>
        {signOf(part)}
        {keepsLines && part.endsWith("\n") && "\n"}
      </mark>
    ),
  );
}
