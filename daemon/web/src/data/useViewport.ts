import { useLayoutEffect, useRef, useState } from "react";

/** Follows the size and the scroll position of an element. */
export function useViewport() {
  const ref = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, left: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    const read = () =>
      setView({ top: box.scrollTop, left: box.scrollLeft, width: box.clientWidth, height: box.clientHeight });
    const sizes = new ResizeObserver(read);
    sizes.observe(box);
    box.addEventListener("scroll", read);
    return () => {
      sizes.disconnect();
      box.removeEventListener("scroll", read);
    };
  }, []);
  return [ref, view] as const;
}
