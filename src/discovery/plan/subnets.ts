import { z } from "zod";

/** An address in CIDR form as a string of bits, cut to its prefix, after a mark of its family. */
function prefixBits(cidr: string): string | undefined {
  const [address = "", length] = cidr.split("/");
  const bits = (groups: readonly string[], radix: number, width: number) =>
    groups
      .map((group) => Number.parseInt(group, radix).toString(2).padStart(width, "0"))
      .join("")
      .slice(0, Number(length));
  if (z.cidrv4().safeParse(cidr).success) return `4:${bits(address.split("."), 10, 8)}`;
  if (!z.cidrv6().safeParse(cidr).success) return undefined;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  return `6:${bits([...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail], 16, 16)}`;
}

type Port = { readonly name?: string | undefined; readonly ipV4Addresses: string[]; readonly ipV6Addresses: string[] };

/** Two addresses of different interfaces whose subnets overlap, each as "address on interface". */
export function overlappingSubnets(interfaces: readonly Port[]): [string, string] | undefined {
  const subnets = interfaces
    .flatMap((port) =>
      [...port.ipV4Addresses, ...port.ipV6Addresses].map((cidr) => ({ port, cidr, bits: prefixBits(cidr) ?? "" })),
    )
    .filter(({ bits }) => bits !== "")
    .toSorted((a, b) => Number(a.bits > b.bits) - Number(a.bits < b.bits));
  const named = ({ port, cidr }: (typeof subnets)[number]) => `${cidr} on ${port.name}`;
  // In this order, all that a subnet contains follows it directly.
  let outer = subnets[0];
  for (const subnet of subnets) {
    if (!outer || !subnet.bits.startsWith(outer.bits)) outer = subnet;
    else if (subnet.port !== outer.port) return [named(outer), named(subnet)];
  }
  return undefined;
}
