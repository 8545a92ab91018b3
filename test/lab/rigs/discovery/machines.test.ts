import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AGENTS } from "../../../../src/discovery/api/agent.ts";
import { NMSTATE_CONFIGS } from "../../../../src/discovery/api/nmstate-config.ts";
import { SECRETS } from "../../../../src/kube/api/objects.ts";
import { cliFor } from "../../../support/cli.ts";
import { useCluster } from "../../../support/cluster.ts";
import { Discovery, inRacks, RACKS, serveFiles } from "../../../support/discovery.ts";
import { Guest, RIG_ADDRESS } from "../../guests/guest.ts";
import { guestImages } from "../../guests/images.ts";
import { DISK_BOOTED, DISK_DONE } from "../../guests/tiny-disk.ts";

const cluster = await useCluster({ namespaces: [RACKS] });
const { client } = cluster;
const cli = cliFor(cluster);
const { baseIso, diskQcow2 } = guestImages();

/** In the guests' network, and not what its DHCP server hands out. */
const STATIC_ADDRESS = "10.0.2.77";
const fromIso = new Guest({ disks: [{ serial: "root", sizeBytes: 6e9 }] });
const overIpxe = new Guest({ hostname: "small-disk", disks: [{ serial: "small", sizeBytes: 1e9 }] });
let site, files;

beforeAll(async () => {
  files = await serveFiles(({ url }, response) =>
    createReadStream(url === "/base.iso" ? baseIso : diskQcow2).pipe(response),
  );
  // A short silence makes for frequent polls.
  site = await Discovery.start(
    cluster,
    { DISCOVERY_BASE_IMAGE_URL: `${files}/base.iso`, DISCOVERY_SILENCE: "1m" },
    RIG_ADDRESS,
  );
  await site.createConfig({ iPXEHTTPRoute: "enabled" });
  await client.create(NMSTATE_CONFIGS, {
    metadata: { ...inRacks("static"), labels: { rack: "a" } },
    spec: {
      interfaces: [{ name: "uplink", macAddress: fromIso.mac }],
      config: {
        interfaces: [
          {
            name: "uplink",
            type: "ethernet",
            state: "up",
            ipv4: { enabled: true, address: [{ ip: STATIC_ADDRESS, "prefix-length": 24 }] },
          },
        ],
        routes: {
          config: [{ destination: "0.0.0.0/0", "next-hop-address": RIG_ADDRESS, "next-hop-interface": "uplink" }],
        },
      },
    },
  });
  await site.createInfraEnv("lab", {
    ipxeScriptType: "BootOrderControl",
    minimums: { cpuCores: 1, memory: "512Mi", diskSize: "5G" },
    nmStateConfigLabelSelector: { matchLabels: { rack: "a" } },
  });
  await site.runBoth();
  const { iso, ipxeScript } = await site.imageOf("lab");
  const cd = join(cluster.folder, "served.iso");
  await pipeline(await site.open(iso), createWriteStream(cd));
  // DHCP has no room for a URL as long as the script's.
  const chain = await serveFiles((_, response) => response.end(`#!ipxe\nchain ${ipxeScript}\n`));
  const ipxeUrl = `${chain.replace("127.0.0.1", RIG_ADDRESS)}/boot.ipxe`;
  await Promise.all([fromIso.powerOn({ boot: "cd", cd }), overIpxe.powerOn({ boot: "network", ipxeUrl })]);
});
afterAll(() => Promise.all([fromIso.remove(), overIpxe.remove(), site?.stop()]));

const statusOf = async (guest) => (await client.find(AGENTS, inRacks(guest.uuid)))?.status;
const registered = (guest) => guest.waitUntil("its Agent", async () => (await statusOf(guest))?.inventory);
const isBlank = async (guest, serial) => (await stat(guest.diskFile(serial))).blocks === 0;

test("the guest that booted the ISO registers with its static address", async () => {
  expect(await registered(fromIso)).toMatchObject({
    boot: { currentBootMode: "bios" },
    disks: [{ serial: "root", installationEligibility: { eligible: true } }],
    interfaces: [{ name: "uplink", macAddress: fromIso.mac, ipV4Addresses: [`${STATIC_ADDRESS}/24`] }],
  });
});

test("the guest that booted over iPXE registers, fails a validation and says which", async () => {
  expect(await registered(overIpxe)).toMatchObject({ hostname: "small-disk", boot: { pxeInterface: overIpxe.mac } });
  const failures = Object.values((await statusOf(overIpxe)).validationsInfo)
    .flat()
    .filter(({ status }) => status !== "success");
  expect(failures.map(({ id }) => id)).toEqual(["has-min-valid-disks"]);
  expect((await cli("discovered")).stdout).toMatch(
    /small-disk .* insufficient +no +It has no disk to install to: \/dev\/vda has 1 GB and needs 5 GB\n/,
  );
  await overIpxe.powerOff();
  expect(await isBlank(overIpxe, "small")).toBe(true);
});

test("the other is untouched until it is approved; then it is installed, and boots from its disk", async () => {
  const checksum = createHash("sha256")
    .update(await readFile(diskQcow2))
    .digest("hex");
  await client.create(SECRETS, {
    metadata: inRacks("user"),
    stringData: { userData: "#cloud-config\n# for the first guest\n" },
  });
  const image = { url: `${files.replace("127.0.0.1", RIG_ADDRESS)}/disk.qcow2`, checksum };
  await client.patch(AGENTS, inRacks(fromIso.uuid), { spec: { image, hostname: "first", userData: { name: "user" } } });
  // A request for logs shows when the guest has been back for instructions since.
  await client.patch(AGENTS, inRacks(fromIso.uuid), { metadata: { annotations: { "slipway.dev/gather": "" } } });
  const { metadata } = await fromIso.waitUntil("the request to be taken", async () => {
    const agent = await client.get(AGENTS, inRacks(fromIso.uuid));
    return !("slipway.dev/gather" in agent.metadata.annotations) && agent;
  });
  await fromIso.waitFor(`/${metadata.annotations["slipway.dev/gathered"].split("/")[1]}) succeeded`);
  expect([(await statusOf(fromIso)).debugInfo.state, await isBlank(fromIso, "root")]).toEqual(["known-unbound", true]);

  expect(await cli("discovered approve first")).toMatchObject({ code: 0, stderr: "" });
  const console = await fromIso.waitFor(DISK_DONE);
  const fromDisk = console.slice(console.indexOf(DISK_BOOTED));
  expect(fromDisk).toContain("# for the first guest");
  // GRUB breaks long lines.
  expect(fromDisk.replaceAll("\n", "")).toContain('"hostname":"first"');
  const { debugInfo, installation } = await statusOf(fromIso);
  expect([debugInfo.state, installation.attempt, fromIso.boots]).toEqual(["installed", 1, 2]);
  expect((await site.ask(debugInfo.logsURL)).text).toMatch(/^logs-\S+\.tar\.gz/);
});
