import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import type { Disk } from "../../api/inventory.ts";
import { StepFailure } from "../../plan/failure.ts";
import { run } from "../../program.ts";
import { namesIn } from "../inventory/sysfs.ts";
import { isSystemPartition, type Partition, readTable, tellKernel } from "./partitions.ts";
import { liesOnWholeDisks } from "./raid.ts";

const ENTRY_LABEL = "Slipway";
const MOUNT_POINT = "/run/esp";
/** What firmware tries by itself. */
const FALLBACK = "EFI/BOOT/BOOTX64.EFI";

/** Puts the written disk, or each disk of a written array, first in the firmware's boot order. */
export async function addBootEntries(disk: Disk, log: (line: string) => void): Promise<void> {
  const partition = await systemPartitionOf(disk.name);
  await tellKernel(disk);
  const { loader, hasFallback } = await findLoader(partition);
  const places = [];
  for (const name of disk.members ?? [disk.name]) {
    places.push({
      name,
      number: disk.members && !liesOnWholeDisks(disk) ? await copyOut(partition, name) : partition.number,
    });
  }
  try {
    await removeBootEntries();
    for (const { name, number } of places) {
      const entry = ["--disk", name, "--part", String(number), "--loader", `\\${loader.replaceAll("/", "\\")}`];
      await run(["efibootmgr", "--quiet", "--create", "--label", ENTRY_LABEL, ...entry]);
    }
  } catch (error) {
    if (!hasFallback) throw error;
    log(`the firmware took no boot entry, and must find ${FALLBACK} by itself: ${(error as Error).message}`);
  }
}

async function removeBootEntries(): Promise<void> {
  for (const [, number = ""] of (await run(["efibootmgr"])).matchAll(
    new RegExp(`^Boot(\\w{4})\\*? +${ENTRY_LABEL}(\t|$)`, "gm"),
  )) {
    await run(["efibootmgr", "--quiet", "--delete-bootnum", "--bootnum", number]);
  }
}

async function systemPartitionOf(name: string): Promise<Partition> {
  const partition = (await readTable({ name }))?.partitions.find(isSystemPartition);
  if (!partition)
    throw new StepFailure("ImageInvalid", "the machine boots with UEFI, and the image has no EFI system partition");
  return partition;
}

async function findLoader({ node }: Partition): Promise<{ loader: string; hasFallback: boolean }> {
  await mkdir(MOUNT_POINT, { recursive: true });
  await run(["mount", "-t", "vfat", "-o", "ro", node, MOUNT_POINT]);
  try {
    const vendors = namesIn(`${MOUNT_POINT}/EFI`).filter((name) => name.toUpperCase() !== "BOOT");
    const own = (file: string) => vendors.map((vendor) => `EFI/${vendor}/${file}`);
    // Under Secure Boot GRUB must be started by shim, which the fallback may be too.
    const candidates = [...own("shimx64.efi"), FALLBACK, ...own("grubx64.efi"), ...own("systemd-bootx64.efi")];
    const present = candidates.filter((path) => existsSync(`${MOUNT_POINT}/${path}`));
    if (!present[0])
      throw new StepFailure("ImageInvalid", "the image's EFI system partition has no boot loader for x86-64");
    return { loader: present[0], hasFallback: present.includes(FALLBACK) };
  } finally {
    await run(["umount", MOUNT_POINT]);
  }
}

/** Firmware cannot look into an array that lies in partitions, so each disk gets a copy of the image's loader. */
async function copyOut(from: Partition, disk: string): Promise<number> {
  const to = await systemPartitionOf(disk);
  if (from.length > to.length)
    throw new StepFailure("DiskTooSmall", `the image's EFI system partition is larger than ${to.node}`);
  await run(["dd", `if=${from.node}`, `of=${to.node}`, "bs=1M", "conv=fsync"]);
  return to.number;
}
