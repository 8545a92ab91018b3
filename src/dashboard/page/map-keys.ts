type Move = (cell: Element, map: Element) => Element | null | undefined;

const rackOf = (cell: Element) => cell.closest(".rack");
const firstIn = (rack: Element | null | undefined) => rack?.querySelector("a");
const lastIn = (rack: Element | null | undefined) => rack?.querySelector("a:last-child");

const MOVES: Record<string, Move> = {
  ArrowRight: (cell) => cell.nextElementSibling ?? firstIn(rackOf(cell)?.nextElementSibling),
  ArrowLeft: (cell) => cell.previousElementSibling ?? lastIn(rackOf(cell)?.previousElementSibling),
  ArrowDown: (cell) => firstIn(rackOf(cell)?.nextElementSibling),
  ArrowUp: (cell) => firstIn(rackOf(cell)?.previousElementSibling),
  Home: (_, map) => firstIn(map),
  End: (_, map) => lastIn(map.lastElementChild),
};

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
    last.current = target as HTMLElement;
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
