import { usePolled } from "../api/usePolled";
import { sentence } from "../ui/format";
import { Notice } from "../ui/Notice";

const refusals = new Map([
  ["role", "You signed in, but none of your groups has a role here. Ask whoever runs this daemon."],
  ["provider", "The sign-in did not succeed. Try again; the daemon's log says what went wrong."],
]);

interface Props {
  error?: string;
  /** The daemon's word for why single sign-on has failed. */
  refused?: string;
  onToken: (token: string) => void;
}

export function SignIn({ error, refused = "", onToken }: Props) {
  const hasProvider = usePolled<{ oidc: boolean }>("/signin", 60_000).value?.oidc;
  return (
    <main className="sign-in card">
      <img src="/assets/icon.svg" alt="" width="44" height="44" />
      <h1>Sign in to weft</h1>
      <Notice tone="error">{error ? sentence(error) : refusals.get(refused)}</Notice>
      {hasProvider ? (
        <button type="button" className="primary" onClick={() => location.assign("/api/v1/oidc")}>
          Use single sign-on
        </button>
      ) : (
        <p>
          Open the link that <code>weft serve</code> printed, or get a new one with <code>weft link</code>.
        </p>
      )}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onToken(String(new FormData(event.currentTarget).get("token")).trim());
        }}
      >
        <label className="field">
          <span className="label">Or paste a token</span>
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="off" />
        </label>
        <button type="submit" className={hasProvider ? undefined : "primary"}>
          Sign in
        </button>
      </form>
    </main>
  );
}
