import { useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { goTo } from "../route";
import { startRun } from "../runs/RunDialog";
import { useAction } from "../ui/useAction";
import { mistakes } from "./draft";
import type { OpenFile } from "./OpenFile";

/** Resolves to the workflow once the daemon has a text in force. It may take some seconds to look at the file again. */
async function whenInForce(name: string, text: string) {
  for (let tries = 0; ; tries++) {
    const workflow = await call<Workflow>("GET", workflowPath(name));
    if (workflow.source === text) return workflow;
    if (tries === 60) throw new Error(workflow.problem ?? "The daemon has another version of the file. Try again.");
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

/** Saves the text that is shown, and resolves to the workflow if that very text is what will run. */
export async function saveToRun(file: OpenFile) {
  await file.edit([]); // checks it anew, as what it lacked may have come since
  const shown = file.text;
  if (!(await file.save())) return undefined;
  if (file.text !== shown)
    throw new Error(
      `Nothing was run, since ${file.name}.toml had changed on disk. Look at it as it is now, and run it again.`,
    );
  const [mistake] = mistakes(file.current().draft.remarks);
  if (mistake) throw new Error(`Nothing was run, since the file has a mistake: ${mistake.message}`);
  return whenInForce(file.name, shown);
}

/** The Run button. A workflow with parameters is first `asking` for them. */
export function useRunning(file: OpenFile, onMistakes: () => void) {
  const { act, busy, error } = useAction();
  const [asking, setAsking] = useState<Workflow>();
  const run = () =>
    act(async () => {
      const workflow = await saveToRun(file).finally(
        () => mistakes(file.current().draft.remarks).length > 0 && onMistakes(),
      );
      if (workflow?.params) setAsking(workflow);
      else if (workflow) goTo(file.name, (await startRun(file.name)).id);
    });
  return { run, busy, error, asking, stopAsking: () => setAsking(undefined) };
}
