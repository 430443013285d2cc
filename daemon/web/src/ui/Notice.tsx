import type { ReactNode } from "react";

/** Shows nothing while it has nothing to say. */
export function Notice({ tone, children }: { tone: "error" | "warning" | "info"; children?: ReactNode }) {
  if (!children) return null;
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}
