import { useCallback, useEffect, useState } from "react";
import { messageOf, send } from "./client";

/** Gets a path now, whenever `version` changes, and at an interval while the page is in view. No path gets nothing. */
export function usePolled<T>(path: string | undefined, intervalMs: number, version = "") {
  const [state, setState] = useState<{ value?: T; text?: string; error?: string }>({});
  const [asked, setAsked] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: version and asked are there to start it again
  useEffect(() => {
    if (path === undefined) return;
    const stop = new AbortController();
    const poll = async () => {
      try {
        const text = await (await send("GET", path, undefined, stop.signal)).text();
        setState((old) => (old.text === text && !old.error ? old : { value: JSON.parse(text), text }));
      } catch (error) {
        if (!stop.signal.aborted) setState((old) => ({ ...old, error: messageOf(error) }));
      }
    };
    void poll();
    const timer = setInterval(() => document.hidden || poll(), intervalMs);
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [path, intervalMs, version, asked]);
  return { value: state.value, error: state.error, refresh: useCallback(() => setAsked((n) => n + 1), []) };
}
