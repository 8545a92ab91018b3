import { KeyObject, webcrypto } from "node:crypto";
import { x509 } from "../kube/x509.ts";

export type KeyPairPem = { cert: string; key: string };

/** The certificate authority of one throwaway cluster. */
export type Authority = {
  readonly cert: string;
  /** For a controller manager that signs certificate requests. */
  readonly key: string;
  /** Good for a server on 127.0.0.1 or `addresses`, and for a client with that Kubernetes user name and those groups. */
  issue(user: string, groups?: readonly string[], addresses?: readonly string[]): Promise<KeyPairPem>;
};

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;

const generateKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);

const pemOf = (key: webcrypto.CryptoKey) => KeyObject.from(key).export({ type: "pkcs8", format: "pem" }).toString();

export async function createAuthority(): Promise<Authority> {
  const validity = { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 365 * DAY_MS) };
  const keys = await generateKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...validity,
    name: "CN=slipway-sandbox",
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  return {
    cert: root.toString("pem"),
    key: pemOf(keys.privateKey),
    async issue(user, groups = [], addresses = ["127.0.0.1"]) {
      const { publicKey, privateKey } = await generateKeys();
      const leaf = await x509.X509CertificateGenerator.create({
        ...validity,
        subject: [...groups.map((group) => ({ O: [group] })), { CN: [user] }],
        issuer: root.subject,
        publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: ALGORITHM,
        extensions: [new x509.SubjectAlternativeNameExtension(addresses.map((value) => ({ type: "ip", value })))],
      });
      return { cert: leaf.toString("pem"), key: pemOf(privateKey) };
    },
  };
}
