import { useId } from "react";

interface Props<T> {
  label: string;
  options: readonly T[];
  value: T | undefined;
  show?: (option: T) => string;
  onChange: (option: T) => void;
}

export function Segmented<T extends string>({ label, options, value, show, onChange }: Props<T>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {show?.(option) ?? option}
        </label>
      ))}
    </div>
  );
}
