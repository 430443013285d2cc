import { useRef, useState } from "react";
import { messageOf } from "../api/client";

/** Longer than a double click takes. */
const restMs = 700;

/** Runs what a button asks for, once however often it is pressed meanwhile, and keeps why it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const isBusy = useRef(false);
  const act = async (action: () => Promise<unknown>) => {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: true });
    const rest = new Promise((resolve) => setTimeout(resolve, restMs));
    try {
      await action();
      await rest;
      setState({});
    } catch (error) {
      setState({ error: messageOf(error) });
    }
    isBusy.current = false;
  };
  return { ...state, act };
}
