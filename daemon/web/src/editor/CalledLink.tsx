import { useMay } from "../people/session";
import { linkTo } from "../route";

/** The daemon's name for a file that a workflow calls, unless that is outside its folder or depends on a parameter. */
function calledName(caller: string, file: string) {
  const parts = caller.split("/").slice(0, -1);
  if (!/^[^/$][^$]*\.toml$/.test(file)) return undefined;
  for (const part of file.slice(0, -".toml".length).split("/")) {
    if (part === ".." && parts.pop() === undefined) return undefined;
    if (![".", "..", ""].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

export function CalledLink({ caller, file }: { caller: string; file: string }) {
  const name = calledName(caller, file);
  const maySee = useMay("viewer", name);
  return name && maySee ? <a href={linkTo(name)}>Open {name}</a> : null;
}
