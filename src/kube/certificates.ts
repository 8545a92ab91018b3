import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { BACKDATE_MS } from "./api/lifetimes.ts";
import { x509 } from "./x509.ts";

export type ServingCertificate = { readonly ca: string; readonly cert: string; readonly key: string };

const P256 = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A server certificate, under an authority made for it alone. The authority's key is dropped, so it cannot leak. */
export async function issueServingCertificate(
  hosts: readonly string[],
  { fromMs, untilMs, caUntilMs = untilMs }: { fromMs: number; untilMs: number; caUntilMs?: number },
): Promise<ServingCertificate> {
  const common = { notBefore: new Date(fromMs - BACKDATE_MS), notAfter: new Date(untilMs), signingAlgorithm: P256 };
  const caKeys = await webcrypto.subtle.generateKey(P256, false, ["sign", "verify"]);
  const ca = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    notAfter: new Date(caUntilMs),
    // Several authorities share a bundle, and OpenSSL tries only the first of a name.
    name: `CN=slipway-${randomBytes(6).toString("hex")}`,
    keys: caKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(P256, true, ["sign", "verify"]);
  const leaf = await x509.X509CertificateGenerator.create({
    ...common,
    subject: "CN=slipway",
    issuer: ca.subject,
    publicKey,
    signingKey: caKeys.privateKey,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }) as const),
      ),
    ],
  });
  return {
    ca: `${ca.toString("pem")}\n`,
    cert: `${leaf.toString("pem")}\n`,
    key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
