import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lastLines, runChild, startChild } from "../../../../src/sandbox/child.ts";
import { makeScratch } from "../../../../src/sandbox/scratch.ts";
import { waitUntil } from "../../../../src/sandbox/wait.ts";

export const IRONIC_URL = "http://127.0.0.1:6385";

const MAIN = ["/usr/bin/python3", join(import.meta.dirname, "ironic_main.py")];

const settingsIn = (folder: string) => `[DEFAULT]
auth_strategy = noauth
rpc_transport = none
host = 127.0.0.1
my_ip = 127.0.0.1
state_path = ${folder}
tempdir = ${folder}
enabled_hardware_types = redfish,ipmi
enabled_bios_interfaces = redfish,no-bios
enabled_boot_interfaces = redfish-virtual-media,ipxe
enabled_deploy_interfaces = direct,ramdisk,custom-agent
enabled_inspect_interfaces = redfish,no-inspect
enabled_management_interfaces = redfish,ipmitool
enabled_network_interfaces = noop
enabled_power_interfaces = redfish,ipmitool
enabled_raid_interfaces = redfish,agent,no-raid
enabled_vendor_interfaces = redfish,no-vendor
default_deploy_interface = direct
[api]
host_ip = 127.0.0.1
[conductor]
sync_power_state_interval = 0
node_locked_retry_attempts = 1
[database]
connection = sqlite:///${folder}/ironic.db
sqlite_synchronous = false
[deploy]
http_url = ${IRONIC_URL}/files
http_root = ${folder}/files
image_download_source = http
ramdisk_image_download_source = http
[dhcp]
dhcp_provider = none
[ipmi]
cipher_suite_versions = 3
min_command_interval = 1
[oslo_concurrency]
lock_path = ${folder}
[pxe]
tftp_root = ${folder}/tftp
tftp_master_path = ${folder}/tftp-master
instance_master_path = ${folder}/master
images_path = ${folder}/images
[redfish]
auth_type = basic
connection_attempts = 1
use_swift = false
[service_catalog]
endpoint_override = ${IRONIC_URL}
`;

/** Debian's Ironic in one process. Debian has no agent for it, so it cannot write a disk. */
export async function startIronic() {
  const scratch = await makeScratch("ironic");
  const file = join(scratch.path, "ironic.conf");
  await writeFile(file, settingsIn(scratch.path));
  for (const name of ["files", "tftp"]) await mkdir(join(scratch.path, name));
  const schema = await runChild([...MAIN, "dbsync", "--config-file", file, "create_schema"]);
  if (schema.exitCode !== 0) throw new Error(`making Ironic's database: ${lastLines(schema.output, 20)}`);
  const ironic = startChild([...MAIN, "singleprocess", "--config-file", file]);

  /** Asks Ironic directly, as its administrator would. */
  async function ask(method: string, path: string, body?: unknown) {
    const headers = { "X-OpenStack-Ironic-API-Version": "1.81", "Content-Type": "application/json" };
    const response = await fetch(`${IRONIC_URL}/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, json: text ? (JSON.parse(text) as Record<string, unknown>) : {} };
  }

  await waitUntil("Ironic's conductor", async () => {
    if (!ironic.running) throw new Error(`Ironic ended: ${lastLines(ironic.output(), 20)}`);
    return (
      ironic.output().includes("Successfully started conductor") &&
      (await ask("GET", "/drivers/redfish").catch(() => {}))?.status === 200
    );
  });
  return {
    ask,
    log: () => ironic.output(),
    async stop() {
      await ironic.kill();
      await scratch.remove();
    },
  };
}
