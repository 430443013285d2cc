import { useEffect, useState } from "react";

/** A text that depends on the time, and is kept up to date. */
export function Ticking({ text }: { text: () => string }) {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((n) => n + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return text();
}
