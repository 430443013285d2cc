interface Props {
  label: string;
  /** Each value, and how it is shown. */
  options: Iterable<readonly [string, string]>;
  value?: string;
  onChange: (value: string) => void;
}

/** A select that also shows a value which is not among its options. */
export function Choice({ label, options, value = "", onChange }: Props) {
  const all = new Map(options);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {!all.has(value) && <option value={value}>{value || "Choose…"}</option>}
      {[...all].map(([option, shown]) => (
        <option key={option} value={option}>
          {shown}
        </option>
      ))}
    </select>
  );
}
