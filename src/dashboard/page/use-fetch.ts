import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Problem } from "../messages.ts";

/** How far a request gets: to the `slipway dashboard` command, and through it to the cluster. */
export const Reach = createContext({ command: true, cluster: true });

const RETRY_MS = 5000;
const READING: Problem = { problem: "Reading…" };
const OUT_OF_REACH: Problem = { problem: "This will be read when the connection is back." };

/** Of the answer, or of any of its parts. */
const mayPass = (answer: object): boolean =>
  [answer, ...Object.values(answer)].some((part: Partial<Problem> | null) => part?.mayPass === true);

async function ask<T>(path: string, signal: AbortSignal): Promise<T | Problem> {
  try {
    const response = await fetch(path, { signal });
    if (response.ok) return (await response.json()) as T;
    return { problem: await response.text(), mayPass: response.status >= 500 };
  } catch {
    return { ...OUT_OF_REACH, mayPass: true };
  }
}

/**
 * Asks again whenever `cause` changes, but never while an answer is outstanding, and soon after a failure that may
 * pass. While what it `needs` is out of reach it keeps its last good answer, and it asks at once when that is back.
 */
export function useFetch<T extends object>(
  path: string,
  cause: unknown,
  needs: "command" | "cluster" = "cluster",
): T | Problem {
  const isInReach = useContext(Reach)[needs];
  const [answer, setAnswer] = useState<T | Problem>();
  const askAgain = useRef(() => {});

  // Before the effect below, so that a change of both asks only once.
  useEffect(() => askAgain.current(), [cause]);
  useEffect(() => {
    if (!isInReach) return setAnswer((last) => (last && mayPass(last) ? undefined : last));
    const ended = new AbortController();
    let [isBusy, isDue, failures] = [false, false, 0];
    let retry: ReturnType<typeof setTimeout> | undefined;
    async function askWhileDue() {
      isDue = true;
      if (isBusy) return;
      isBusy = true;
      while (isDue) {
        isDue = false;
        clearTimeout(retry);
        const next = await ask<T>(path, ended.signal);
        if (ended.signal.aborted) return;
        failures = mayPass(next) ? failures + 1 : 0;
        // After one failure the banner may be on its way, and the page should then still have the last answer.
        setAnswer(failures === 1 ? (last) => last ?? next : next);
        if (failures > 0) retry = setTimeout(askAgain.current, RETRY_MS);
      }
      isBusy = false;
    }
    askAgain.current = () => void askWhileDue();
    askAgain.current();
    return () => {
      ended.abort();
      clearTimeout(retry);
      askAgain.current = () => {};
    };
  }, [path, isInReach]);

  return answer ?? (isInReach ? READING : OUT_OF_REACH);
}
