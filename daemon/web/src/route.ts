import { useSyncExternalStore } from "react";

export function linkTo(workflow: string, run?: string) {
  return `#/workflows/${encodeURIComponent(workflow)}${run ? `/runs/${run}` : ""}`;
}

export function goTo(workflow: string, run?: string) {
  location.hash = linkTo(workflow, run);
}

function subscribe(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export function useRoute(): { workflow?: string; run?: string; signInCode?: string } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, workflow, run] = /^#\/workflows\/([^/]+)(?:\/runs\/(\w+))?$/.exec(hash) ?? [];
  try {
    return { workflow: workflow && decodeURIComponent(workflow), run, signInCode: /^#signin=(.+)/.exec(hash)?.[1] };
  } catch {
    return {};
  }
}
