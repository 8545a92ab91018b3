import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../../src/boot/program.ts";
import { SLIPWAY, testFolder } from "../support/demo.ts";

const slipway = (HOME, ...args) => run([...SLIPWAY, ...args], { env: { HOME, XDG_CACHE_HOME: "" } });
const version = (home) => slipway(home, "version", "--client-only");
const cachesIn = (home) => {
  const folder = join(home, ".cache/slipway/code");
  return fs.readdirSync(folder).map((name) => join(folder, name));
};

test("a command's code is cached once, and a damaged cache is replaced", async () => {
  const home = await testFolder();
  const answer = await version(home);
  const [file, ...others] = cachesIn(home);
  const { ino, size } = fs.statSync(file);
  expect([await version(home), fs.statSync(file).ino, others]).toEqual([answer, ino, []]);

  fs.truncateSync(file, 1000);
  expect(await version(home)).toBe(answer);
  expect(fs.statSync(file).size).toBeGreaterThan(size / 2);

  // As after a power cut. V8 itself notices only a wrong header or length.
  const holed = fs.readFileSync(file).fill(0, 4096, 400_000);
  fs.writeFileSync(file, holed);
  expect(await version(home)).toBe(answer);
  expect(fs.readFileSync(file).equals(holed)).toBe(false);
});

test("no cache is left in another user's folder, as under sudo", async () => {
  const home = await testFolder();
  // Only root can give a folder away. To anyone else, the folder of temporary files is another user's.
  const theirs = process.getuid() === 0 ? await testFolder() : "/tmp";
  if (process.getuid() === 0) fs.chownSync(theirs, 65534, 65534);
  const XDG_CACHE_HOME = join(theirs, `slipway-cache-${process.pid}`);
  await run([...SLIPWAY, "version", "--client-only"], { env: { HOME: home, XDG_CACHE_HOME } });
  expect(fs.existsSync(XDG_CACHE_HOME)).toBe(false);
});

test("a command runs on a Node.js that lacks getBuiltinModule", async () => {
  const NODE_OPTIONS = "--import=data:text/javascript,process.getBuiltinModule=undefined";
  expect(await run([...SLIPWAY, "version", "--client-only"], { env: { NODE_OPTIONS } })).toContain("Client Version");
});

test("the caches of other builds go once they are a day old", async () => {
  const home = await testFolder();
  await version(home);
  // The last may be this build's, of the other bundle.
  const files = ["program-old", "program-recent", "reports-old"].map((name) => join(home, ".cache/slipway/code", name));
  for (const file of files) fs.writeFileSync(file, "");
  for (const file of [files[0], files[2]]) fs.utimesSync(file, 0, 0);
  await slipway(home, "--help");
  expect(files.map((file) => fs.existsSync(file))).toEqual([false, true, true]);
});

test("a command runs where no cache can be kept", async () => {
  const home = await testFolder();
  fs.writeFileSync(join(home, ".cache"), "");
  expect([await version(home), await version(join(home, "missing"))]).toEqual([
    expect.stringContaining("Client Version"),
    expect.stringContaining("Client Version"),
  ]);
});
