import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/lab/**/*.test.ts"],
    exclude: ["test/lab/rigs/**"],
    // All files share the one cluster, and after a failure its state is anyone's guess.
    fileParallelism: false,
    bail: 1,
    reporters: ["verbose"],
    // These bound a hang; no test measures speed.
    testTimeout: 900_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 480_000, interval: 500 } },
  },
});
