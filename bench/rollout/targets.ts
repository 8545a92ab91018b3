const MAX_WRITES_PER_NODE = { plain: 23, reboot: 50 };
const AT_ANY_SIZE = { skyhookBytes: 300_000, idleWrites: 0 };
const PLAIN_AT_1000 = { etcdBytesPerNode: 340_000, wallSeconds: 190, operatorCpuSeconds: 70, operatorPeakRssMiB: 220 };
/** In a smaller fleet, the Skyhook's own writes weigh too much on each node. */
const MIN_NODES_FOR_WRITES = 100;

type Figure = "writesPerNode" | keyof typeof AT_ANY_SIZE | keyof typeof PLAIN_AT_1000;

/** A fault for each figure that is over its target. */
export function overTarget(
  scenario: keyof typeof MAX_WRITES_PER_NODE,
  nodes: number,
  figures: Record<Figure, number>,
): string[] {
  const targets = {
    ...AT_ANY_SIZE,
    ...(nodes >= MIN_NODES_FOR_WRITES && { writesPerNode: MAX_WRITES_PER_NODE[scenario] }),
    ...(scenario === "plain" && nodes === 1000 && PLAIN_AT_1000),
  };
  return Object.entries(targets)
    .filter(([figure, most]) => figures[figure as Figure] > most)
    .map(([figure, most]) => `${figure} is over ${most}`);
}
