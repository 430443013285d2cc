import { LogOut } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useCatalog } from "../api/catalog";
import { setToken } from "../api/client";
import { IconButton } from "./IconButton";
import { ThemeButton } from "./ThemeButton";

/** The top of every page but the editor. */
export function Bar({ title, children }: { title?: string; children?: ReactNode }) {
  const { readOnly } = useCatalog();
  useEffect(() => {
    document.title = title ? `${title} · weft` : "weft";
  }, [title]);
  return (
    <header className="bar">
      <a href="#/" className={title ? "row crumb" : "row"}>
        <img src="/assets/icon.svg" alt="" width="26" height="26" /> {title ? "Workflows" : <strong>weft</strong>}
      </a>
      {title && <h1>{title}</h1>}
      <span className="grow" />
      {children}
      {readOnly && <span className="badge">Read-only</span>}
      <ThemeButton />
      <IconButton icon={LogOut} label="Sign out" onClick={() => setToken()} />
    </header>
  );
}
