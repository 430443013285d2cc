import { LogOut } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useCatalog } from "../api/catalog";
import { signOut, useMe } from "../people/session";
import { IconButton } from "./IconButton";
import { Notice } from "./Notice";
import { ThemeButton } from "./ThemeButton";
import { useAction } from "./useAction";

/** The top of every page but the editor. */
export function Bar({ title, children }: { title?: string; children?: ReactNode }) {
  const { readOnly } = useCatalog();
  const { name, grants } = useMe();
  const { act, error } = useAction();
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
      <Notice tone="error">{error}</Notice>
      <span
        className="help me"
        title={grants.map(({ role, folder }) => (folder ? `${role} of ${folder}` : role)).join(", ")}
      >
        {name}
      </span>
      <IconButton icon={LogOut} label="Sign out" onClick={() => act(signOut)} />
    </header>
  );
}
