import { useEffect, useState } from "react";
import { call, messageOf, setToken, tryToken } from "../api/client";
import { sentence } from "../ui/format";
import { Notice } from "../ui/Notice";

export function SignIn({ code }: { code?: string }) {
  const [error, setError] = useState<string>();
  useEffect(() => {
    if (!code) return;
    call<{ token: string }>("POST", "/signin", { code })
      .then(
        (reply) => setToken(reply.token),
        (refusal) => setError(sentence(messageOf(refusal))),
      )
      .finally(() => location.replace("#/"));
  }, [code]);
  if (code) return null;
  return (
    <main className="sign-in card">
      <img src="/assets/icon.svg" alt="" width="44" height="44" />
      <h1>Sign in to weft</h1>
      <Notice tone="error">{error}</Notice>
      <p>
        Open the link that <code>weft serve</code> printed, or get a new one with <code>weft link</code>.
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          tryToken(String(new FormData(event.currentTarget).get("token")).trim()).catch((refusal) =>
            setError(messageOf(refusal)),
          );
        }}
      >
        <label className="field">
          <span className="label">Or paste the file named token, from the data folder</span>
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="off" />
        </label>
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
