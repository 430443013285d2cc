import { type ReactNode, useLayoutEffect, useRef } from "react";

interface Props {
  label: string;
  className?: string;
  onClose: () => void;
  /** What Ctrl+S does. */
  onSave?: () => void;
  children: ReactNode;
}

/** A modal dialog. The browser keeps the focus inside it, and gives it back afterwards. */
export function Dialog({ label, className, onClose, onSave, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      className={className}
      onKeyDown={(event) => {
        event.stopPropagation(); // the keys of a dialog within a dialog are its own
        if (event.key.toLowerCase() === "s" && (event.ctrlKey || event.metaKey)) return onSave?.();
        if (event.key !== "Escape" || event.defaultPrevented) return;
        event.preventDefault();
        onClose();
      }}
      onCancel={(event) => {
        if (event.target !== event.currentTarget) return; // a file input has this event too
        event.preventDefault();
        onClose();
      }}
    >
      {children}
    </dialog>
  );
}
