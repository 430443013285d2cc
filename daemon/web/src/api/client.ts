const tokenKey = "weft.token";
const noAnswer = "The daemon does not answer. Is weft serve still running?";

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof Refusal && error.status === status;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
export const isSignedIn = () => localStorage.getItem(tokenKey) !== null;

/** Keeps the token, or forgets it, and tells those who listen for "storage". */
export function setToken(token?: string) {
  if (token) localStorage.setItem(tokenKey, token);
  else localStorage.removeItem(tokenKey);
  dispatchEvent(new Event("storage"));
}

/** Keeps a token only once the daemon has taken it. */
export async function tryToken(token: string) {
  const response = await fetch("/api/v1/catalog", { headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error(noAnswer);
  });
  if (response.status === 401) throw new Error("That is not this daemon's token.");
  setToken(token);
}

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`/api/v1${path}`, {
    method,
    signal,
    keepalive: method === "DELETE", // it may be sent as the page closes
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
    headers: { Authorization: `Bearer ${localStorage.getItem(tokenKey)}`, "Content-Type": "application/json" },
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(noAnswer);
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "/signin") setToken();
  const problem: { detail?: string; errors?: { message: string }[] } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.errors?.[0]?.message ?? problem.detail ?? response.statusText);
}

export async function call<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  return (await send(method, path, body, signal)).json();
}

/** Leaves out the parts that are empty. */
export function query(parts: Record<string, string | undefined>) {
  const text = new URLSearchParams(Object.entries(parts).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return text.size ? `?${text}` : "";
}

export const workflowPath = (name: string, rest = "") => `/workflows/${encodeURIComponent(name)}${rest}`;

/** Reads server-sent events until the stream ends. EventSource cannot send the token. */
export async function follow(path: string, signal: AbortSignal, receive: (event: string, data: string) => void) {
  const reader = (await send("GET", path, undefined, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const messages = (pending + part.value).split("\n\n");
    pending = messages.pop() ?? "";
    for (const message of messages) {
      const [, event, data] = /event: (\w+)\ndata: (.*)/s.exec(message) ?? [];
      if (event && data) receive(event, data);
    }
  }
}
