import { timestamp } from "../../kube/api/objects.ts";

/** Time that passes only when asked. Few moments are pending at once, however many nodes share them. */
export class Timeline {
  nowMs = 0;
  #now: string | undefined;
  readonly #moments = new Map<number, (() => void)[]>();

  constructor(nowMs: number) {
    this.moveTo(nowMs);
  }

  moveTo(nowMs: number): void {
    this.nowMs = nowMs;
    this.#now = undefined;
  }

  /** As Kubernetes writes it. */
  get now(): string {
    return (this.#now ??= timestamp(this.nowMs));
  }

  /** Infinity, if nothing more is due. */
  get nextMs(): number {
    return Math.min(...this.#moments.keys());
  }

  after(delayMs: number, happen: () => void): void {
    const atMs = this.nowMs + delayMs;
    const due = this.#moments.get(atMs);
    if (due) due.push(happen);
    else this.#moments.set(atMs, [happen]);
  }

  /** Runs what is due now, and what that makes due now. Returns whether there was any. */
  runDue(): boolean {
    const due = this.#moments.get(this.nowMs);
    for (const happen of due ?? []) happen();
    return this.#moments.delete(this.nowMs);
  }
}
