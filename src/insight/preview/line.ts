/** A queue that stays sorted, so that no batch has to sort a fleet. No two items may compare as equal. */
export class Line<T> {
  readonly items: T[] = [];
  readonly #compare: (a: T, b: T) => number;

  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  add(item: T): void {
    this.items.splice(this.#placeOf(item), 0, item);
  }

  delete(item: T): void {
    const at = this.#placeOf(item);
    if (this.items[at] === item) this.items.splice(at, 1);
  }

  #placeOf(item: T): number {
    let [low, high] = [0, this.items.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#compare(this.items[middle] as T, item) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
