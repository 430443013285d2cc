export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function duration(ms: number) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const [minutes, seconds] = [Math.floor(ms / 60_000), Math.floor(ms / 1000) % 60];
  return minutes < 60 ? `${minutes} min ${seconds} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A time with its zone, which is the browser's unless another is given that the browser knows. */
export function moment(time: string, timeZone?: string): string {
  const day = { weekday: "short", year: "numeric", month: "short", day: "numeric" } as const;
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
  try {
    return new Date(time).toLocaleString([], { ...day, ...clock, timeZone, timeZoneName: "short" });
  } catch {
    return timeZone ? moment(time) : time;
  }
}

export function fromNow(time: string) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ] as const;
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? (["second", 1] as const);
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / size), unit);
}

/** Leaves the file, line and column out of a failure's message, for a place that has room only for its start. */
export const briefly = (message: string) => message.replace(/(?<=: )(?:[A-Z]:)?[^:\n]*\.toml:\d+:\d+: /g, "");

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Turns a setting's name, such as joinType, into words. */
export const words = (name: string) => sentence(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));

export const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(" ");
