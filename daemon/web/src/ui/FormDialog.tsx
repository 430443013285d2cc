import type { ReactNode } from "react";
import { Dialog } from "./Dialog";
import { sentence } from "./format";
import { Notice } from "./Notice";
import { useAction } from "./useAction";

interface Props {
  heading: string;
  verb: string;
  /** Whether it cannot be submitted yet. */
  disabled?: boolean;
  onSubmit: (form: FormData) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A small form that closes once what it asks for has worked, and otherwise says why not. */
export function FormDialog({ heading, verb, disabled, onSubmit, onClose, children }: Props) {
  const { act, busy, error } = useAction();
  return (
    <Dialog label={heading} className="small" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          void act(() => onSubmit(form).then(onClose));
        }}
      >
        <h2>{heading}</h2>
        {children}
        <Notice tone="error">{error && <span className="lines">{sentence(error)}</span>}</Notice>
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={busy || disabled}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
