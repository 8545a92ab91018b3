import { Variant } from "@jellybrick/dbus-next";

export type Entry = Record<string, Variant>;

/** Values with their D-Bus signatures. Those that are undefined are left out. */
export const entry = (fields: Record<string, readonly [signature: string, value: unknown]>): Entry =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([key, [signature, value]]) =>
      value === undefined ? [] : [[key, new Variant(signature, value)]],
    ),
  );

export const plain = <T>(fields: Entry | undefined): Partial<T> =>
  Object.fromEntries(Object.entries(fields ?? {}).map(([key, { value }]) => [key, value])) as Partial<T>;

/** Each of these repeats another key, and would override an edit of it. */
const DUPLICATES: Record<string, readonly string[]> = {
  connection: ["controller", "port-type", "autoconnect-ports"],
  ipv4: ["addresses", "routes", "dns"],
  ipv6: ["addresses", "routes", "dns"],
  "802-3-ethernet": ["cloned-mac-address"],
};

/** A profile's settings. Whatever is not edited goes back to NetworkManager as it came. */
export class Settings {
  readonly groups: Record<string, Entry>;

  constructor(groups: Record<string, Entry> = {}) {
    const own = (group: string, fields: Entry) =>
      Object.fromEntries(Object.entries(fields).filter(([key]) => !DUPLICATES[group]?.includes(key)));
    this.groups = Object.fromEntries(Object.entries(groups).map(([group, fields]) => [group, own(group, fields)]));
  }

  get uuid(): string {
    return this.get<string>("connection", "uuid") ?? "";
  }

  copy(): Settings {
    return new Settings(this.groups);
  }

  get<T>(group: string, key: string): T | undefined {
    return this.groups[group]?.[key]?.value as T | undefined;
  }

  list<T = Entry>(group: string, key: string): T[] {
    return this.get<T[]>(group, key) ?? [];
  }

  /** Without a value, the key goes back to its default. */
  set(group: string, key: string, signature: string, value: unknown): void {
    if (value === undefined) delete this.groups[group]?.[key];
    else (this.groups[group] ??= {})[key] = new Variant(signature, value);
  }

  drop(...groups: string[]): void {
    for (const group of groups) delete this.groups[group];
  }
}
