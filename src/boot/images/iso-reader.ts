import type { FileHandle } from "node:fs/promises";

export const SECTOR_BYTES = 2048;
export const PRIMARY_DESCRIPTOR_AT = 16 * SECTOR_BYTES;
export const VOLUME_SIZE_AT = 80;
export const ROOT_RECORD_AT = 156;
const MAX_DIRECTORY_BYTES = 4 * 2 ** 20;
const MAX_RECORDS = 100_000;
const MIN_RECORD_BYTES = 34;

/** `recordAt` is where its directory record is. */
export type IsoFile = { readonly offset: number; readonly length: number; readonly recordAt: number };

/** ISO 9660 stores a number in both byte orders. */
export function bothEndian(value: number, bytes: 2 | 4 = 4): Buffer {
  const buffer = Buffer.alloc(2 * bytes);
  buffer.writeUIntLE(value, 0, bytes);
  buffer.writeUIntBE(value, bytes, bytes);
  return buffer;
}

export async function readAt(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** Every file, by its plain ISO 9660 path in lower case. Throws unless the ISO is whole. */
export async function listIso(file: FileHandle): Promise<Map<string, IsoFile>> {
  const descriptor = await readAt(file, PRIMARY_DESCRIPTOR_AT, SECTOR_BYTES);
  if (descriptor.length < SECTOR_BYTES || descriptor.toString("latin1", 0, 6) !== "\x01CD001") {
    throw new Error("it is not an ISO 9660 image");
  }
  const [{ size }, wholeSize] = [await file.stat(), descriptor.readUInt32LE(VOLUME_SIZE_AT) * SECTOR_BYTES];
  if (size < wholeSize) throw new Error(`it is cut short, at ${size} of ${wholeSize} bytes`);

  const files = new Map<string, IsoFile>();
  const folders = [{ path: "", ...extentOf(descriptor.subarray(ROOT_RECORD_AT)) }];
  const seen = new Set<number>();
  for (const folder of folders) {
    if (seen.has(folder.offset) || folder.length > MAX_DIRECTORY_BYTES || files.size + folders.length > MAX_RECORDS) {
      throw new Error("its directories are damaged or too large");
    }
    seen.add(folder.offset);
    for (const { name, record, at } of recordsOf(await readAt(file, folder.offset, folder.length))) {
      const entry = { path: `${folder.path}/${name}`, ...extentOf(record) };
      if (entry.length > 0 && entry.offset + entry.length > size) throw new Error(`${entry.path} lies past its end`);
      if (record.readUInt8(25) & 2) folders.push(entry);
      else files.set(entry.path, { offset: entry.offset, length: entry.length, recordAt: folder.offset + at });
    }
  }
  return files;
}

const extentOf = (record: Buffer) => ({
  offset: record.readUInt32LE(2) * SECTOR_BYTES,
  length: record.readUInt32LE(10),
});

function* recordsOf(directory: Buffer): Generator<{ name: string; record: Buffer; at: number }> {
  for (let at = 0; at < directory.length; ) {
    const record = directory.subarray(at, at + directory.readUInt8(at));
    if (record.length < MIN_RECORD_BYTES) {
      // No record crosses into the next sector.
      at += SECTOR_BYTES - (at % SECTOR_BYTES);
      continue;
    }
    const name = record.toString("latin1", 33, 33 + record.readUInt8(32));
    if (name !== "\x00" && name !== "\x01") yield { name: name.replace(/\.?;\d+$/, "").toLowerCase(), record, at };
    at += record.length;
  }
}
