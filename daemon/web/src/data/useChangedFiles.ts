import { useEffect, useState } from "react";
import type { Snapshot } from "./Snapshot";

/** The files that have changed since a preview read them. Asking stops while the page is out of view. */
export function useChangedFiles(snapshot?: Snapshot) {
  const [changed, setChanged] = useState<{ snapshot: Snapshot; files: string[] }>();
  useEffect(() => {
    if (!snapshot) return;
    const stop = new AbortController();
    const poll = () =>
      snapshot.page({ limit: 1 }, stop.signal).then(
        ({ changedFiles: files }) => files && setChanged({ snapshot, files }),
        () => {}, // the grid says so when it needs rows that are gone
      );
    const timer = setInterval(() => document.hidden || poll(), 3000);
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [snapshot]);
  return changed?.snapshot === snapshot ? changed?.files : undefined;
}
