import { withoutUndefined } from "../../../kube/api/record.ts";
import type { Disk, Hardware } from "../../api/hardware.ts";
import { isBmcError } from "../bmc-error.ts";
import type { Inventory } from "../bmc-port.ts";
import { amountAt, isPresent, linkAt, linkKey, linksAt, listAt, textAt } from "../json-fields.ts";
import { cpuOf, diskOf, nicsOf, total } from "./hardware.ts";
import type { Resource, Visit } from "./visit.ts";

const MAX_WARNINGS = 32;
/** Each costs a whole timeout, and a controller that hangs on two drives will hang on the rest. */
const MAX_SILENT_PARTS = 2;

/** Reads one kind of part, and keeps what goes wrong as warnings. */
class Survey {
  readonly warnings: string[] = [];
  readonly #visit: Visit;
  readonly #system: Resource;
  readonly #subject: string;
  #silent = 0;

  constructor(visit: Visit, system: Resource, subject: string) {
    this.#visit = visit;
    this.#system = system;
    this.#subject = subject;
  }

  warn(problem: string): void {
    this.warnings.push(`${this.#subject}: ${problem}`);
  }

  offers(key: string): boolean {
    return linkAt(this.#system.body, key) !== undefined;
  }

  /** The members of one of the system's collections, without empty sockets and bays. */
  async collection(key: string): Promise<unknown[]> {
    const link = linkAt(this.#system.body, key);
    if (!link) this.warn(`the system has no link to ${key}`);
    const links = link && (await this.#tolerate(async () => this.#visit.memberLinks(await this.#visit.get(link))));
    return this.parts(links || []);
  }

  async parts(links: readonly string[]): Promise<unknown[]> {
    const bodies = [];
    for (const [done, link] of links.entries()) {
      if (this.#silent >= MAX_SILENT_PARTS) {
        this.warn(`${links.length - done} more were not asked for`);
        break;
      }
      bodies.push((await this.#tolerate(() => this.#visit.get(link)))?.body);
    }
    return bodies.filter((body) => body && isPresent(body));
  }

  async #tolerate<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!isBmcError(error)) throw error;
      if (error.kind === "unreachable") this.#silent++;
      this.warn(error.message);
      return undefined;
    }
  }
}

export async function readInventory(visit: Visit, system: Resource): Promise<Inventory> {
  const { body } = system;
  const surveys: Survey[] = [];
  const survey = <T>(subject: string, read: (parts: Survey) => Promise<T>) => {
    const parts = new Survey(visit, system, subject);
    surveys.push(parts);
    return read(parts);
  };
  // Side by side, so that one which hangs does not use up the others' time.
  const [cpu, ramMebibytes, nics, storage] = await Promise.all([
    survey("processors", async (parts) =>
      cpuOf(body, await parts.collection("Processors"), parts.warnings.length === 0),
    ),
    survey("memory", (parts) => readMemory(parts, body)),
    survey("network interfaces", async (parts) => (await parts.collection("EthernetInterfaces")).flatMap(nicsOf)),
    survey("storage", readDisks),
  ]);
  const version = textAt(body, "BiosVersion");
  const hardware: Hardware = withoutUndefined({
    systemVendor: withoutUndefined({
      manufacturer: textAt(body, "Manufacturer"),
      productName: textAt(body, "Model"),
      serialNumber: textAt(body, "SerialNumber"),
    }),
    firmware: version ? { bios: { version } } : undefined,
    ramMebibytes,
    nics,
    storage,
    cpu,
    hostname: textAt(body, "HostName"),
  });
  return { hardware, warnings: surveys.flatMap(({ warnings }) => warnings.slice(0, MAX_WARNINGS)) };
}

async function readMemory(survey: Survey, system: unknown): Promise<number | undefined> {
  const gibibytes = amountAt(system, "MemorySummary", "TotalSystemMemoryGiB");
  if (gibibytes) return total([gibibytes * 1024]);
  const modules = await survey.collection("Memory");
  // A sum of only some modules would be wrong.
  return survey.warnings.length > 0 ? undefined : total(modules.map((module) => amountAt(module, "CapacityMiB")));
}

async function readDisks(survey: Survey): Promise<Disk[]> {
  const controllers =
    survey.offers("Storage") || !survey.offers("SimpleStorage") ? await survey.collection("Storage") : [];
  // A drive with two paths is listed by both controllers.
  const links = new Map(controllers.flatMap((each) => linksAt(each, "Drives")).map((link) => [linkKey(link), link]));
  const drives = await survey.parts([...links.values()]);
  if (drives.length > 0 || !survey.offers("SimpleStorage")) return drives.map(diskOf);
  const devices = (await survey.collection("SimpleStorage")).flatMap((each) => listAt(each, "Devices"));
  // Backplanes and empty bays are listed as devices too, with no capacity.
  return devices.filter((device) => isPresent(device) && amountAt(device, "CapacityBytes")).map(diskOf);
}
