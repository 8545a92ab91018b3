import { BmcError } from "../bmc-error.ts";
import type { EventSubscription } from "../bmc-port.ts";
import { at, lastSegment, linksAt, stringAt } from "../json-fields.ts";
import type { Ironic } from "./client.ts";
import { type IronicNode, pathOf } from "./node.ts";

const passthru = (node: IronicNode, method: string) => `${pathOf(node)}/vendor_passthru?method=${method}`;

const listIds = async (ironic: Ironic, node: IronicNode) =>
  linksAt(await ironic.send("GET", passthru(node, "get_all_subscriptions")), "Members").map(lastSegment);

export async function subscribe(ironic: Ironic, node: IronicNode, wanted: EventSubscription): Promise<string> {
  const { destination, context = "", headers = {} } = wanted;
  for (const id of await listIds(ironic, node)) {
    // Ironic takes the id only in a body, even with GET.
    const found = await ironic.send("GET", passthru(node, "get_subscription"), { id });
    if (at(found, "Destination") === destination && (at(found, "Context") ?? "") === context) return id;
  }
  const made = await ironic.send("POST", passthru(node, "create_subscription"), {
    Destination: destination,
    Context: context,
    Protocol: "Redfish",
    HttpHeaders: Object.entries(headers).map(([name, value]) => ({ [name]: value })),
  });
  const id = stringAt(made, "Id");
  if (!id) throw new BmcError("failed", "Ironic made the subscription and gave no id for it");
  return id;
}

/** Ironic answers 404 to any failure of a deletion, so only the list can tell that one is gone. */
export async function unsubscribe(ironic: Ironic, node: IronicNode, id: string): Promise<void> {
  if ((await listIds(ironic, node)).includes(id))
    await ironic.send("DELETE", passthru(node, "delete_subscription"), { id });
}
