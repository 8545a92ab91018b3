import { readlinkSync } from "node:fs";
import { defineConfig } from "vitest/config";

const { SLIPWAY_RIG, SLIPWAY_MACHINE_NETWORK } = process.env;

// These tests make links and mounts.
if (!SLIPWAY_MACHINE_NETWORK || SLIPWAY_MACHINE_NETWORK === readlinkSync("/proc/self/ns/net")) {
  throw new Error("a rig runs only in namespaces of its own: use `npm run rig -- NAME`");
}

export default defineConfig({
  test: {
    include: [`test/lab/rigs/${SLIPWAY_RIG}/**/*.test.ts`],
    // A rig's files share its namespaces.
    fileParallelism: false,
    reporters: ["verbose"],
    // These bound a hang; no test measures speed.
    testTimeout: 900_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 480_000, interval: 250 } },
  },
});
