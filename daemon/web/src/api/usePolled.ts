import { useCallback, useEffect, useState } from "react";
import { messageOf, send } from "./client";

/** Gets a path now, whenever `version` changes, and at an interval while the page is in view. No path gets nothing. */
export function usePolled<T>(path: string | undefined, intervalMs: number, version = "") {
  const [state, setState] = useState<{ path?: string; value?: T; text?: string; error?: string }>({});
  const [asked, setAsked] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: version and asked are there to start it again
  useEffect(() => {
    if (path === undefined) return;
    const stop = new AbortController();
    const poll = async () => {
      try {
        const text = await (await send("GET", path, undefined, stop.signal)).text();
        setState((old) =>
          old.path === path && old.text === text && !old.error ? old : { path, value: JSON.parse(text), text },
        );
      } catch (error) {
        if (!stop.signal.aborted) setState((old) => ({ ...(old.path === path && old), path, error: messageOf(error) }));
      }
    };
    void poll();
    const timer = setInterval(() => document.hidden || poll(), intervalMs);
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [path, intervalMs, version, asked]);
  const { value, error } = state.path === path ? state : {};
  return { value, error, refresh: useCallback(() => setAsked((n) => n + 1), []) };
}
