import { run } from "../../program.ts";
import { blankEnds, type Target, withDevice } from "./device.ts";
import { readTable, tellKernel } from "./partitions.ts";

/** The table goes last, so that an erase which is cut short can still find the partitions. */
export async function eraseMetadata(disk: Target): Promise<void> {
  const partitions = (await readTable(disk))?.partitions ?? [];
  await withDevice(disk, async (device) => {
    for (const { offset, length } of partitions.filter((each) => each.offset < disk.sizeBytes)) {
      await blankEnds(device, offset, Math.min(length, disk.sizeBytes - offset));
    }
    await blankEnds(device, 0, disk.sizeBytes);
  });
  // For the rare signature that lies elsewhere.
  await run(["wipefs", "--all", "--force", "--quiet", disk.name]);
  await tellKernel(disk);
}
