/** The second click of a double click does nothing if the first has put another control under the pointer. */
export function ignoreStrayClicks() {
  let first: Element | null = null;
  addEventListener(
    "click",
    (event) => {
      const control = event.target instanceof Element ? event.target.closest("button, a") : null;
      if (event.detail < 2) first = control;
      if (!first || !control || control === first) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}
