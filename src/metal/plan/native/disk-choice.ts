import type { DiskRef } from "../../../boot/api/inventory.ts";
import {
  type Choice,
  chooseRaidDisks,
  chooseRootDisk,
  describeDisk,
  hasHints,
  type KnownDisk,
  refOf,
} from "../../../boot/plan/disks.ts";
import type { Job } from "../../api/job.ts";
import type { Progress } from "./progress.ts";

type Root = Choice<{ root: DiskRef | undefined }>;

const refuse = (problem: string) => ({ ok: false, problem }) as const;
const chosen = (choice: Choice<{ disk: KnownDisk }>): Root =>
  choice.ok ? { ok: true, root: refOf(choice.disk) } : choice;

/** Everything that can be known to fail, before any disk is touched. With arrays to make, the root comes later. */
export function chooseDisks(job: Job, { disks = [], deployMethods = [] }: Progress): Root {
  const method = job.customDeploy?.method;
  if (method && !deployMethods.includes(method)) {
    return refuse(`the agent image has no deploy method "${method}"; it has ${deployMethods.join(", ") || "none"}`);
  }
  const wanted = job.raid?.softwareRAIDVolumes;
  if (wanted) {
    const choice = chooseRaidDisks(disks, wanted);
    return choice.ok ? { ok: true, root: undefined } : choice;
  }
  // Cleaning frees the disks of any array.
  const candidates = job.clean ? disks.filter((disk) => disk.type !== "RAID") : disks;
  if (job.rootDisk) return findRecorded(job, candidates);
  if (!hasHints(job.hints) && candidates.filter((disk) => disk.type === "RAID").length > 1) {
    return refuse("the machine has several software arrays; say with rootDeviceHints which gets the image");
  }
  return chosen(chooseRootDisk(candidates, job.hints));
}

function findRecorded({ rootDisk, hints }: Job, disks: readonly KnownDisk[]): Root {
  const { name = "", serialNumber: serial, wwn, sizeBytes = 0 } = rootDisk ?? {};
  // Makers differ in what they call the serial number, and inventories that others stored may have either.
  const isSame = (disk: KnownDisk) => (wwn && disk.wwn ? disk.wwn === wwn : Boolean(serial && disk.serial === serial));
  const similar = disks.filter((disk) => disk.sizeBytes === sizeBytes && isSame(disk));
  // The volumes of one RAID controller can share a WWN.
  const exact = similar.filter((disk) => disk.serial === serial);
  const alike = exact.length > 0 ? exact : similar;
  const [disk, twin] = alike;
  if (!disk) {
    const recorded = describeDisk({ name, serial, wwn, sizeBytes });
    return refuse(`the root disk ${recorded} is not in the machine; if its disks have changed, inspect it again`);
  }
  // Namespaces of one NVMe drive share its serial number, and the stored inventory does not say what is removable.
  if (twin) return chosen(chooseRootDisk(alike, hints));
  if (disk.removable) return chosen(chooseRootDisk(disks, hints));
  const isMember = disks.some((array) => array.members?.includes(disk.name));
  return isMember
    ? refuse(`the root disk ${describeDisk(disk)} is part of a software array`)
    : { ok: true, root: refOf(disk) };
}

/** The volume with `rootVolume`, else what the hints select, else the first volume. */
export function chooseArray(job: Job, { disks = [], arrays = [] }: Progress): Root {
  const wanted = job.raid?.softwareRAIDVolumes ?? [];
  const marked = wanted.findIndex((volume) => volume.rootVolume);
  if (marked < 0 && hasHints(job.hints) && wanted.length > 0) return chosen(chooseRootDisk(disks, job.hints));
  return { ok: true, root: arrays[Math.max(marked, 0)] };
}
