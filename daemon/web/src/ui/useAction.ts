import { useState } from "react";
import { messageOf } from "../api/client";

/** Runs what a button asks for, and keeps why it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const act = async (action: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error: messageOf(error) });
    }
  };
  return { ...state, act };
}
