export const signedOutEvent = "weft-signed-out";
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

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`/api/v1${path}`, {
    method,
    signal,
    keepalive: method === "DELETE", // it may be sent as the page closes
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(noAnswer);
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "/signin") dispatchEvent(new Event(signedOutEvent));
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

/** Reads server-sent events until the stream ends. EventSource would hide a refusal's status. */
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
