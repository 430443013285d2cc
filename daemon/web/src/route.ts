import { useSyncExternalStore } from "react";
import { query } from "./api/client";

export function linkTo(workflow: string, run?: string) {
  return `#/workflows/${encodeURIComponent(workflow)}${run ? `/runs/${run}` : ""}`;
}

export const linkToProblems = (workflow: string) => `${linkTo(workflow)}?show=problems`;
export const linkToHistory = (filter: { workflow?: string; status?: string; before?: string }) =>
  `#/history${query(filter)}`;
export const linkToActivity = (filter: { workflow?: string; actor?: string; before?: string }) =>
  `#/activity${query(filter)}`;
export const linkToHome = (filter: { show?: string; folder?: string }) => `#/${query(filter)}`;

export function goTo(workflow: string, run?: string) {
  location.hash = linkTo(workflow, run);
}

function subscribe(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

interface Route {
  workflow?: string;
  run?: string;
  isHistory?: boolean;
  isActivity?: boolean;
  signInCode?: string;
  refused?: string;
  options: Record<string, string | undefined>;
}

export function useRoute(): Route {
  const [path = "", search] = useSyncExternalStore(subscribe, () => location.hash).split("?");
  const [, workflow, run] = /^#\/workflows\/([^/]+)(?:\/runs\/(\w+))?$/.exec(path) ?? [];
  const options = Object.fromEntries(new URLSearchParams(search));
  try {
    const signInCode = /^#signin=(.+)/.exec(path)?.[1];
    return {
      workflow: workflow && decodeURIComponent(workflow),
      run,
      isHistory: path === "#/history",
      isActivity: path === "#/activity",
      refused: /^#refused=(\w+)/.exec(path)?.[1],
      signInCode,
      options,
    };
  } catch {
    return { options };
  }
}
