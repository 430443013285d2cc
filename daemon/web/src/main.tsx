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
import { Notice } from "./ui/Notice";
import { applyTheme } from "./ui/ThemeButton";

function subscribeToToken(changed: () => void) {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

function App() {
  const { workflow, run, signInCode } = useRoute();
  const signedIn = useSyncExternalStore(subscribeToToken, isSignedIn) && !signInCode;
  const catalog = usePolled<Catalog>(signedIn ? "/catalog" : undefined, 10_000);
  if (!signedIn) return <SignIn code={signInCode} />;
  if (!catalog.value) return <Notice tone="error">{catalog.error}</Notice>;
  return (
    <CatalogContext value={catalog.value}>
      {workflow ? <OpenWorkflow key={workflow} name={workflow} runId={run} /> : <Home />}
    </CatalogContext>
  );
}

applyTheme();
createRoot(document.getElementById("root") ?? document.body).render(<App />);
