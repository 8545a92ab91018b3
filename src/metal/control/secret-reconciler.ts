import { isSameJson } from "../../kube/api/equal.ts";
import { isDnsSubdomain } from "../../kube/api/names.ts";
import { keyOf, SECRETS } from "../../kube/api/objects.ts";
import type { Reconciler } from "../../kube/controller.ts";
import { ignoring } from "../../kube/errors.ts";
import { HOSTS, type StoredHost } from "../api/host.ts";
import { FINALIZERS, SECRET_LABEL } from "../api/keys.ts";
import { isDeleted } from "../plan/wishes.ts";
import type { Deps } from "./deps.ts";
import { ownerReference, type SecretView, viewSecret } from "./views.ts";

const MISSING_RETRY_MS = 10_000;
/** A whole fleet may share one Secret, and each change to it has every host check its BMC again. */
const MAX_OWNERS = 16;

const stillNeeds = (host: StoredHost) => !isDeleted(host) || host.metadata.finalizers?.includes(FINALIZERS.host);

/** Labels the Secrets that hosts and images name, so that they are watched, and keeps them while a host needs them. */
export function secretReconciler(deps: Deps, onMissing: (key: string) => void): Reconciler {
  const { client, caches, settings } = deps;
  return async (key, { signal }) => {
    const [namespace, name] = [key.slice(0, key.indexOf("/")), key.slice(key.indexOf("/") + 1)];
    const users = caches.hosts.by("secret", key).filter(stillNeeds);
    const isNamed = users.length > 0 || caches.images.by("secret", key).length > 0;
    const cached = caches.secrets.get(key);
    const found =
      cached || !isNamed || !isDnsSubdomain(name)
        ? undefined
        : await client.find(SECRETS, { namespace, name }, { signal });
    const secret = cached ?? (found && viewSecret(found));
    if (!secret && isNamed) {
      const isNews = !caches.missingSecrets.has(key);
      caches.missingSecrets.add(key);
      if (isNews) onMissing(key);
      return { afterMs: Math.min(MISSING_RETRY_MS, settings.pollMs) };
    }
    const hold = secret && holdOf(deps, secret, users);
    if (hold && (!cached || !isSameJson(hold, { finalizers: cached.finalizers, ownerReferences: cached.owners }))) {
      const metadata = {
        resourceVersion: secret.resourceVersion,
        labels: { [SECRET_LABEL.key]: SECRET_LABEL.value },
        ...hold,
      };
      caches.secrets.observe(await client.patch(SECRETS, secret, { metadata }, { signal }).catch(ignoring(404)));
    }
    caches.missingSecrets.delete(key);
    return {};
  };
}

function holdOf({ caches }: Deps, secret: SecretView, users: StoredHost[]) {
  const others = secret.finalizers.filter((each) => each !== FINALIZERS.secret);
  const held =
    secret.isDeleted || secret.finalizers.includes(FINALIZERS.secret)
      ? secret.finalizers
      : [...others, FINALIZERS.secret];
  // Network data is often made by something else, which then decides when it goes.
  const owning = users.filter((host) => host.spec.bmc?.credentialsName === secret.name);
  const uids = new Set(owning.map((host) => host.metadata.uid));
  const isGoing = (name: string) => {
    const host = caches.hosts.get(keyOf({ namespace: secret.namespace, name }));
    return !host || !stillNeeds(host);
  };
  // The last hosts stay as owners, so that the Secret is collected with them.
  const kept = secret.owners.filter(
    ({ kind, name, uid }) => kind !== HOSTS.kind || uids.has(uid) || (users.length === 0 && isGoing(name)),
  );
  const room = secret.isDeleted ? 0 : MAX_OWNERS - kept.length;
  const added = owning
    .filter((host) => !isDeleted(host) && !kept.some(({ uid }) => uid === host.metadata.uid))
    .slice(0, Math.max(room, 0));
  return {
    finalizers: users.length > 0 ? held : others,
    ownerReferences: [...kept, ...added.map((host) => ownerReference(HOSTS, host.metadata))],
  };
}
