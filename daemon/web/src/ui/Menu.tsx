import { Ellipsis } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { IconButton } from "./IconButton";

/** A button that opens a list of buttons and links. A click anywhere, or Escape, closes it. */
export function Menu({ label, children }: { label: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  const toggle = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    if (!open) return;
    const stop = new AbortController();
    addEventListener("click", ({ target }) => toggle.current?.contains(target as Node) || setOpen(false), stop);
    addEventListener("keydown", ({ key }) => key === "Escape" && setOpen(false), stop);
    return () => stop.abort();
  }, [open]);
  return (
    <div className="menu">
      <span ref={toggle}>
        <IconButton icon={Ellipsis} label={label} aria-expanded={open} onClick={() => setOpen(!open)} />
      </span>
      {open && <div className="card">{children}</div>}
    </div>
  );
}
