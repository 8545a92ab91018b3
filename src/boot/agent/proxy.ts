import { BlockList, isIP } from "node:net";
import type { Proxy } from "../api/overlay.ts";

/** Without the brackets of an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[(.*)\]$/, "$1");
export const portOf = (url: URL): number => Number(url.port) || (url.protocol === "https:" ? 443 : 80);

export function proxyFor(url: URL, { httpProxy, httpsProxy, noProxy = "" }: Proxy = {}): URL | undefined {
  const proxy = url.protocol === "https:" ? httpsProxy : httpProxy;
  const isExempt = noProxy.split(/[\s,]+/).some((entry) => entry && covers(entry.toLowerCase(), url));
  return proxy && !isExempt ? new URL(proxy) : undefined;
}

function covers(entry: string, url: URL): boolean {
  const host = hostOf(url);
  if (entry === "*" || entry === `${url.hostname}:${portOf(url)}`) return true;
  const [network = "", bits] = entry.split("/");
  const version = isIP(network);
  if (version === 0) return !isIP(host) && `.${host}`.endsWith(`.${entry.replace(/^\*?\./, "")}`);
  const [family, maxBits] = version === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  const prefix = bits === undefined ? maxBits : Number.parseInt(bits);
  if (isIP(host) !== version || !(prefix >= 0 && prefix <= maxBits)) return false;
  const range = new BlockList();
  range.addSubnet(network, prefix, family);
  return range.check(host, family);
}
