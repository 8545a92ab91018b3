type Move = (cell: Element, map: Element) => Element | null | undefined;

const groupOf = (cell: Element) => cell.closest(".group");
const firstIn = (group: Element | null | undefined) => group?.querySelector("a");
const lastIn = (group: Element | null | undefined) => group?.querySelector("a:last-child");

const MOVES: Record<string, Move> = {
  ArrowRight: (cell) => cell.nextElementSibling ?? firstIn(groupOf(cell)?.nextElementSibling),
  ArrowLeft: (cell) => cell.previousElementSibling ?? lastIn(groupOf(cell)?.previousElementSibling),
  ArrowDown: (cell) => firstIn(groupOf(cell)?.nextElementSibling),
  ArrowUp: (cell) => firstIn(groupOf(cell)?.previousElementSibling),
  Home: (_, map) => firstIn(map),
  End: (_, map) => lastIn(map.lastElementChild),
};

/** A node with several jobs has several cells, so the one that was left goes first. */
export function cellOf(node: string): HTMLElement | null {
  const cell = `.map [data-node="${CSS.escape(node)}"]`;
  return document.querySelector<HTMLElement>(`${cell}[data-last]`) ?? document.querySelector<HTMLElement>(cell);
}

type OnMap<E extends Event> = E & { currentTarget: HTMLElement };

/** Handlers that make thousands of links one tab stop, which returns to the node that was `last` left. */
export const walkingWithKeys = (last: { current: HTMLElement | undefined }, onArrive: (event: Event) => void) => ({
  onFocusIn(event: OnMap<FocusEvent>) {
    const { target, currentTarget: map } = event;
    if (target === map) {
      // A click between nodes lands here too, and must not scroll the page.
      if (map.matches(":focus-visible")) (last.current?.isConnected ? last.current : firstIn(map))?.focus();
      return;
    }
    // Or Shift-Tab would come back to the map itself.
    map.tabIndex = -1;
    last.current?.removeAttribute("data-last");
    last.current = target as HTMLElement;
    last.current.setAttribute("data-last", "");
    onArrive(event);
  },
  onFocusOut({ currentTarget: map }: OnMap<FocusEvent>) {
    map.tabIndex = 0;
  },
  onKeyDown(event: OnMap<KeyboardEvent>) {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { target, currentTarget: map } = event;
    ((target === map ? firstIn(map) : move(target as Element, map)) as HTMLElement | null)?.focus();
  },
});
