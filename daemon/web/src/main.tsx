import "@xyflow/react/dist/base.css";
import "./ui/ui.css";
import { useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { CatalogContext } from "./api/catalog";
import { isSignedIn } from "./api/client";
import type { Catalog } from "./api/shapes";
import { usePolled } from "./api/usePolled";
import { OpenWorkflow } from "./editor/OpenWorkflow";
import { Home } from "./home/Home";
import { SignIn } from "./home/SignIn";
import { useRoute } from "./route";
import { History } from "./runs/History";
import { RunPage } from "./runs/RunPage";
import { Notice } from "./ui/Notice";
import { ignoreStrayClicks } from "./ui/strayClicks";
import { applyTheme } from "./ui/ThemeButton";

function subscribeToToken(changed: () => void) {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

function App() {
  const { signInCode } = useRoute();
  const signedIn = useSyncExternalStore(subscribeToToken, isSignedIn) && !signInCode;
  const catalog = usePolled<Catalog>(signedIn ? "/catalog" : undefined, 10_000);
  if (!signedIn) return <SignIn code={signInCode} />;
  if (!catalog.value) return <Notice tone="error">{catalog.error}</Notice>;
  return (
    <CatalogContext value={catalog.value}>
      <Page />
    </CatalogContext>
  );
}

function Page() {
  const { workflow, run, isHistory, options } = useRoute();
  // A run needs no canvas, and on a phone has no room for one.
  const isPhone = matchMedia("(width < 700px)").matches;
  if (isHistory) return <History filter={options} />;
  if (!workflow) return <Home filter={options} />;
  if (run && isPhone) return <RunPage workflow={workflow} runId={run} />;
  return <OpenWorkflow key={workflow} name={workflow} runId={run} showProblems={options.show === "problems"} />;
}

applyTheme();
ignoreStrayClicks();
createRoot(document.getElementById("root") ?? document.body).render(<App />);
