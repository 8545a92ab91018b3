import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Debian } from "./debian.ts";
import type { Tree } from "./tree.ts";

const VIRTUAL = [
  ...[
    "loop",
    "squashfs",
    "isofs",
    "efivarfs",
    "button",
    "evdev",
    "crc32c_generic",
    "vfat",
    "nls_cp437",
    "nls_ascii",
    "nls_utf8",
  ],
  ...["virtio_pci", "virtio_blk", "virtio_scsi", "virtio_net", "virtio-rng", "e1000", "e1000e"],
  ...["ata_piix", "ahci", "nvme", "sd_mod", "sr_mod"],
  ...["raid0", "raid1", "raid10", "bonding", "8021q", "bridge"],
];

/** A module by its name, or a folder of the kernel's modules. What these depend on comes too. */
export const DRIVER_SETS = {
  virtual: VIRTUAL,
  server: [
    ...VIRTUAL,
    ...["ethernet", "phy", "mdio", "usb", "vmxnet3", "hyperv"].map((folder) => `drivers/net/${folder}/`),
    ...["scsi", "ata", "nvme/host", "message/fusion", "pci/controller", "virtio"].map((folder) => `drivers/${folder}/`),
    ...["usb/host", "usb/storage", "char/ipmi", "nvdimm", "acpi/nfit"].map((folder) => `drivers/${folder}/`),
    ...["usbhid", "hid-generic", "xen-blkfront", "xen-netfront", "mtip32xx"],
    // For deploy methods.
    ...["ext4", "xfs"],
  ],
};
export type DriverSet = keyof typeof DRIVER_SETS;

const nameOf = (path: string) =>
  basename(path)
    .replace(/\.ko.*/, "")
    .replaceAll("-", "_");

export async function addDrivers(initrd: Tree, { root, kernelVersion }: Debian, set: DriverSet): Promise<void> {
  const folder = `/lib/modules/${kernelVersion}`;
  const linesOf = async (name: string) => (await readFile(join(root, folder, name), "utf8")).split("\n");
  const isWanted = (path: string) =>
    DRIVER_SETS[set].some((entry) =>
      entry.endsWith("/") ? path.startsWith(`kernel/${entry}`) : nameOf(entry) === nameOf(path),
    );
  // A line is a module, a colon, and all that it needs.
  const dependencies = (await linesOf("modules.dep")).map((line) => ({
    line,
    paths: line.split(/[: ]+/).filter(Boolean),
  }));
  const chosen = new Set(dependencies.filter(({ paths }) => isWanted(paths[0] ?? "")).flatMap(({ paths }) => paths));
  const names = new Set([...chosen].map(nameOf));
  for (const path of chosen) await initrd.copy(join(root, folder, path), `${folder}/${path}`);
  const kept = dependencies.filter(({ paths }) => chosen.has(paths[0] ?? "")).map(({ line }) => line);
  const aliases = (await linesOf("modules.alias")).filter((line) => names.has(line.split(" ").at(-1) ?? ""));
  await initrd.write(`${folder}/modules.dep`, `${kept.join("\n")}\n`);
  await initrd.write(`${folder}/modules.alias`, `${aliases.join("\n")}\n`);
}
