import "@xyflow/react/dist/base.css";
import "./ui/ui.css";
import { useMemo } from "react";
import { createRoot } from "react-dom/client";
import { CatalogContext } from "./api/catalog";
import type { Catalog } from "./api/shapes";
import { usePolled } from "./api/usePolled";
import { OpenWorkflow } from "./editor/OpenWorkflow";
import { Home } from "./home/Home";
import { Activity } from "./people/Activity";
import { SignIn } from "./people/SignIn";
import { allows, MeContext, useSession } from "./people/session";
import { useRoute } from "./route";
import { History } from "./runs/History";
import { RunPage } from "./runs/RunPage";
import { Notice } from "./ui/Notice";
import { ignoreStrayClicks } from "./ui/strayClicks";
import { applyTheme } from "./ui/ThemeButton";

function App() {
  const { signInCode, refused, workflow } = useRoute();
  const { me, error, signIn } = useSession(signInCode);
  const { value, error: catalogError } = usePolled<Catalog>(me ? "/catalog" : undefined, 10_000);
  // To one who may not edit the open workflow, it is as on a read-only daemon.
  const locked = !me || (workflow !== undefined && !allows(me, "editor", workflow));
  const catalog = useMemo(() => value && { ...value, readOnly: value.readOnly || locked }, [value, locked]);
  if (me === null) return <SignIn error={error} refused={refused} onToken={signIn} />;
  if (!me || !catalog) return <Notice tone="error">{catalogError}</Notice>;
  return (
    <MeContext value={me}>
      <CatalogContext value={catalog}>
        <Page />
      </CatalogContext>
    </MeContext>
  );
}

function Page() {
  const { workflow, run, isHistory, isActivity, options } = useRoute();
  // A run needs no canvas, and on a phone has no room for one.
  const isPhone = matchMedia("(width < 700px)").matches;
  if (isHistory) return <History filter={options} />;
  if (isActivity) return <Activity filter={options} />;
  if (!workflow) return <Home filter={options} />;
  if (run && isPhone) return <RunPage workflow={workflow} runId={run} />;
  return <OpenWorkflow key={workflow} name={workflow} runId={run} showProblems={options.show === "problems"} />;
}

localStorage.removeItem("weft.token"); // an earlier canvas kept it there, where scripts can read it
applyTheme();
ignoreStrayClicks();
createRoot(document.getElementById("root") ?? document.body).render(<App />);
