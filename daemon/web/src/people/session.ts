import { createContext, useContext, useEffect, useState } from "react";
import { call, hasStatus, messageOf, send, signedOutEvent } from "../api/client";

const roles = ["viewer", "analyst", "operator", "editor"] as const;
export type UserRole = (typeof roles)[number];

export interface Me {
  name: string;
  grants: { role: UserRole; folder?: string }[];
}

/** Without a workflow, it asks whether the role is held anywhere. The daemon checks the same. */
export const allows = ({ grants }: Me, role: UserRole, workflow?: string) =>
  grants.some(
    (grant) =>
      roles.indexOf(grant.role) >= roles.indexOf(role) &&
      (!grant.folder || workflow === undefined || workflow.startsWith(`${grant.folder}/`)),
  );

export const MeContext = createContext<Me>({ name: "", grants: [] });
export const useMe = () => useContext(MeContext);
export const useMay = (role: UserRole, workflow?: string) => allows(useMe(), role, workflow);

export const signOut = () => send("POST", "/signout").then(() => location.assign("/"));

/** Who is signed in, or null for nobody. Only the daemon can tell, since no script can read the cookie. */
export function useSession(code?: string) {
  const [me, setMe] = useState<Me | null>();
  const [error, setError] = useState<string>();
  useEffect(() => {
    const forget = () => setMe(null);
    addEventListener(signedOutEvent, forget);
    return () => removeEventListener(signedOutEvent, forget);
  }, []);
  useEffect(() => {
    if (code) {
      call("POST", "/signin", { code })
        .catch((refusal) => setError(messageOf(refusal)))
        .finally(() => location.replace("#/"));
    } else {
      call<Me>("GET", "/me").then(setMe, (refusal) => {
        if (!hasStatus(refusal, 401)) setError(messageOf(refusal));
        setMe(null);
      });
    }
  }, [code]);
  const signIn = (token: string) =>
    call<Me>("POST", "/signin", { token }).then(
      (now) => {
        setError(undefined);
        setMe(now);
      },
      (refusal) => setError(messageOf(refusal)),
    );
  return { me: code ? undefined : me, error, signIn };
}
