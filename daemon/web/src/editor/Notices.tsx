import { X } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import type { OpenFile } from "./OpenFile";

/** What an edit has left to say. Each stays until it is dismissed, whatever is selected meanwhile. */
export function Notices({ file, onConfigure }: { file: OpenFile; onConfigure: (node?: string) => void }) {
  const { error, news, leftovers } = file.current();
  const dismissible = (notice: Parameters<OpenFile["dismiss"]>[0], content: ReactNode) =>
    content && (
      <>
        <div className="grow">{content}</div>
        <IconButton icon={X} label="Dismiss" onClick={() => file.dismiss(notice)} />
      </>
    );
  return (
    <div className="toast">
      <Notice tone="error">{dismissible("error", error && sentence(error))}</Notice>
      <Notice tone="info">{dismissible("news", news)}</Notice>
      <Notice tone="warning">
        {dismissible(
          "leftovers",
          leftovers && (
            <>
              A handle was renamed. These were not rewritten, so check them:
              <ul aria-label="Not rewritten">
                {leftovers.map(({ path, reason }) => (
                  <li key={path.join()}>
                    <button type="button" className="link" onClick={() => onConfigure(path[1])}>
                      {path.slice(1).join(".")}
                    </button>
                    : {reason}
                  </li>
                ))}
              </ul>
            </>
          ),
        )}
      </Notice>
    </div>
  );
}
