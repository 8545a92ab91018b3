// Keeps the user's place, in a page that changes under them and that they leave for a node and come back to.
import { useLayoutEffect, useRef } from "preact/hooks";
import { cellOf } from "./map-keys.ts";

type Place = { readonly scrollY: number; readonly focused: HTMLElement | null; readonly top: number };

function placeInOverview(): Place {
  const focused = document.querySelector<HTMLElement>(".overview :focus");
  return { scrollY, focused, top: focused?.getBoundingClientRect().top ?? 0 };
}

/** By what had the focus, if that is still there, since the lists above it may have grown meanwhile. */
function returnTo({ scrollY: y, focused, top }: Place): void {
  scrollTo(0, y);
  if (!focused?.isConnected) return;
  focused.focus({ preventScroll: true });
  scrollBy(0, focused.getBoundingClientRect().top - top);
}

/** A node's page opens at its top, and the overview comes back as it was left. */
export function useReturnToOverview(node: string): void {
  const shown = useRef<{ node: string; place?: Place }>({ node });
  // Read while rendering, which is the last moment at which the overview is still shown.
  if (node && !shown.current.node) shown.current.place = placeInOverview();
  useLayoutEffect(() => {
    const { node: left, place } = shown.current;
    shown.current.node = node;
    if (node) scrollTo(0, 0);
    else if (left) {
      if (place) returnTo(place);
      if (!place?.focused?.isConnected) cellOf(left)?.focus({ preventScroll: place !== undefined });
    }
  }, [node]);
}

/** When a change removes or moves the link that has the focus, the focus goes to that link again, or to its neighbour. */
export function keepFocus(): void {
  let last: { element: Element; section: Element; href: string | null; index: number } | undefined;
  const linksIn = (section: Element) => [...section.querySelectorAll<HTMLElement>("a, summary, .command button")];
  const note = () => {
    const element = document.activeElement;
    const section = element?.closest("section");
    last =
      element && section
        ? {
            element,
            section,
            href: element.getAttribute("href"),
            index: linksIn(section).indexOf(element as HTMLElement),
          }
        : undefined;
  };
  addEventListener("focusin", note);
  // A click on nothing gives the focus up on purpose.
  addEventListener("pointerdown", () => (last = undefined));
  new MutationObserver(() => {
    // A user who tabs out of the page leaves the focus on its body too.
    const isLost = document.activeElement === document.body && (document.hasFocus() || !last?.element.isConnected);
    if (isLost && last?.section.checkVisibility()) {
      const { element, section, href, index } = last;
      const links = linksIn(section).filter((link) => link.checkVisibility());
      const same =
        links.find((link) => link === element) ?? links.find((link) => href && link.getAttribute("href") === href);
      const next =
        same ??
        links[Math.min(index, links.length - 1)] ??
        section.querySelector("input") ??
        section.querySelector("h2");
      next?.focus({ preventScroll: true });
    }
    if (last) note();
  }).observe(document.body, { childList: true, subtree: true });
}
