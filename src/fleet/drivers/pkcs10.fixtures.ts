import { webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { x509 } from "../../kube/x509.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const keys = await webcrypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);

export const altNames = (...names: string[]) =>
  new x509.SubjectAlternativeNameExtension(
    names.map((value) => ({ type: isIP(value) ? "ip" : value.includes("@") ? "email" : "dns", value })),
  );

/** A real, signed request, as `spec.request` holds it. */
export async function requestFor(name: string, ...extensions: ReturnType<typeof altNames>[]): Promise<string> {
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name,
    keys,
    signingAlgorithm: ALGORITHM,
    extensions,
  });
  return Buffer.from(`${request.toString("pem")}\n`).toString("base64");
}

export const subjectOf = (node: string) => `O=system:nodes, CN=system:node:${node}`;
