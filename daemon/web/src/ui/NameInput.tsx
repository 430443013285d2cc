import { useLayoutEffect, useRef, useState } from "react";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  disabled?: boolean;
  /** Why a name cannot be taken, if it cannot. It then stays as it was typed, and its dialog stays open. */
  problem?: (name: string) => string | false;
  onCommit: (value: string) => void;
}

/** An input for what must not change with each key, such as a name that others refer to. Any way of leaving it commits. */
export function NameInput({ label, value, problem, onCommit, ...rest }: Props) {
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const refusal = (typed !== undefined && typed !== value && problem?.(typed)) || "";
  const commit = useRef(() => {});
  useLayoutEffect(() => {
    input.current?.setCustomValidity(refusal);
    commit.current = () => {
      if (refusal || typed === undefined) return;
      commit.current = () => {};
      setTyped(undefined);
      if (typed !== value) onCommit(typed);
    };
  });
  useLayoutEffect(() => () => commit.current(), []);
  return (
    <span className="name-input">
      <input
        {...rest}
        ref={input}
        aria-label={label}
        aria-invalid={refusal !== ""}
        spellCheck={false}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={() => commit.current()}
        onKeyDown={(event) => (event.key === "Enter" || event.key === "Escape") && commit.current()}
      />
      {refusal && <span className="remark">{refusal}</span>}
    </span>
  );
}

/** Commits the name that is being typed, and reports whether every name has been taken. */
export function settleNames() {
  if (document.activeElement?.closest(".name-input")) (document.activeElement as HTMLElement).blur();
  return [...document.querySelectorAll<HTMLInputElement>(".name-input input")].every((input) => input.reportValidity());
}
