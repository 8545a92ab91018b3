import { expect, test } from "vitest";
import { emulated } from "../../../../src/metal/drivers/redfish/redfish.fixtures.ts";
import { run } from "../../../support/cli.ts";

/** Those that Debian's sushy has an answer for. */
const QUIRK_SETS = [
  [],
  ["sessionsOnly", "sloppyLinks", "cdInSecondSlot", "ejectNeedsBody"],
  ["mediaByPatch", "noContinuousBoot"],
  ["gpuBaseboard"],
];

test("sushy reads the emulator as our driver does, and its changes reach the machine", async () => {
  const bmcs = await Promise.all(QUIRK_SETS.map((quirks) => emulated({ quirks })));
  const { username, password } = bmcs[0].emulator;
  const origins = bmcs.map(({ emulator }) => emulator.origin);
  const script = `${import.meta.dirname}/sushy_client.py`;
  const { code, stdout, stderr } = await run(["/usr/bin/python3", script, username, password, ...origins]);
  expect(code, stderr).toBe(0);

  for (const [at, seen] of JSON.parse(stdout).entries()) {
    const { emulator, system, bmc } = bmcs[at];
    const { hardware } = await bmc.inventory();
    expect(seen).toEqual({
      power: "Off",
      serial: hardware.systemVendor.serialNumber,
      memory: hardware.ramMebibytes / 1024,
      threads: hardware.cpu.count,
      macs: hardware.nics.map(({ mac }) => mac.toUpperCase()),
      drives: hardware.storage.map(({ sizeBytes }) => sizeBytes),
      settings: [...Object.keys(await bmc.biosSettings()), "SetupPassword"],
      after: "On",
    });
    expect(system.boots, QUIRK_SETS[at].join()).toMatchObject([
      { device: "cd", url: "http://images.example/live.iso", secureBoot: true, bios: { LogicalProc: "Disabled" } },
    ]);
    expect(system.volumes).toMatchObject([{ raidType: "RAID1", drives: ["Disk0", "Disk1"] }]);
    expect(emulator.subscriptions.size).toBe(1);
  }
});
