import { timestamp } from "../../src/kube/api/objects.ts";
import type { KubeClient } from "../../src/kube/client.ts";
import { HOSTS } from "../../src/metal/api/host.ts";

export const ago = (seconds: number) => timestamp(Date.now() - seconds * 1000);

export const provisioningSince = (start: string) => ({
  provisioning: { state: "provisioning" },
  operationHistory: { provision: { start } },
});

/** BareMetalHosts whose status the test writes, in place of the metal module. */
export function hostsIn(client: KubeClient, namespace: string) {
  const report = (name: string, status: object) =>
    client.patch(HOSTS, { namespace, name }, { status }, { subresource: "status" });
  return {
    report,
    get: (name: string) => client.get(HOSTS, { namespace, name }),
    remove: (name: string) => client.delete(HOSTS, { namespace, name }),
    /** Installed and running, unless `status` says otherwise. */
    async add(name: string, status: { provisioning?: object } = {}, spec: object = {}) {
      await client.create(HOSTS, { metadata: { namespace, name }, spec: { online: true, ...spec } });
      const provisioning = { state: "provisioned", ID: name, ...status.provisioning };
      await report(name, { operationalStatus: "OK", errorMessage: "", poweredOn: true, ...status, provisioning });
    },
  };
}
