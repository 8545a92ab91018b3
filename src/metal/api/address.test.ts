import fc from "fast-check";
import { expect, test } from "vitest";
import { BMC_SCHEMES, parseBmcAddress } from "./address.ts";

test.for([
  ["10.0.0.7", { protocol: "ipmi", host: "10.0.0.7", port: 623, privilegeLevel: "ADMINISTRATOR" }],
  ["BMC-7.example.com:6230", { scheme: "ipmi", host: "bmc-7.example.com", port: 6230 }],
  ["[fd00::7]:6230", { host: "fd00::7", port: 6230 }],
  [
    "ipmi://bmc?privilegelevel=operator",
    { privilegeLevel: "OPERATOR", features: { boot: "network", biosSettings: false } },
  ],
  ["libvirt://192.168.122.1:6233/", { protocol: "ipmi", features: { needsMac: true } }],
  [" redfish://bmc/redfish/v1/Systems/1\n", { origin: "https://bmc", port: 443, systemPath: "/redfish/v1/Systems/1" }],
  ["redfish+http://[fd00::7]:8000", { origin: "http://[fd00::7]:8000", host: "fd00::7" }],
  ["ilo5-redfish+https://bmc:443", { origin: "https://bmc", features: { boot: "network", hardwareRaid: true } }],
  ["idrac-redfish://bmc", { scheme: "idrac-redfish", features: { boot: "network" } }],
  [
    "Redfish-VirtualMedia+HTTP://bmc",
    { scheme: "redfish-virtualmedia", port: 80, features: { boot: "virtual-media" } },
  ],
  ["ilo5-virtualmedia://bmc", { features: { boot: "virtual-media" } }],
  ["idrac-virtualmedia://bmc", { features: { boot: "virtual-media" } }],
  ["redfish-uefihttp://bmc", { features: { boot: "uefi-http", secureBoot: true } }],
])("reads %j", ([text, address]) => {
  expect(parseBmcAddress(text)).toMatchObject({ address });
});

test.for(["", "/", "/redfish/v1", "/redfish/v1/"])("the path %j means the only system", (path) => {
  expect(parseBmcAddress(`redfish://bmc${path}`).address).not.toHaveProperty("systemPath");
});

test.for([
  ["", /must name an IP address/],
  ["https://bmc", /unknown scheme "https"; use one of ipmi, /],
  ["redfish+ftp://bmc", /unknown scheme/],
  ["ipmi+http://bmc", /cannot use \+http with ipmi/],
  ["redfish://root:hunter2@bmc", /^must not hold a user name or password$/],
  ["fd00::7", /IPv6 goes in brackets/],
  ["ipmi://-oops", /must name/],
  ["ipmi://two words", /must name/],
  ["ipmi://10.1", /must name/],
  ["redfish://010.0.0.1", /must name/],
  ["redfish://10.0.0.256", /must name/],
  ["bmc:0", /must name/],
  ["bmc:65536", /must name/],
  ["ipmi://bmc?privilegelevel=root", /unknown privilegelevel/],
  [`redfish://bmc/${"x".repeat(2048)}`, /longer than 2048/],
])("refuses %#", ([text, fault]) => {
  expect(parseBmcAddress(text)).toEqual({ fault: expect.stringMatching(fault) });
});

test("any text is refused, or names a host that no program reads as a flag", () => {
  const texts = fc.tuple(fc.constantFrom("", ...BMC_SCHEMES.map((scheme) => `${scheme}://`)), fc.string());
  const check = (parts) => {
    const { address, fault } = parseBmcAddress(parts.join(""));
    expect(address?.host ?? fault).toMatch(address ? /^[a-z0-9:][-a-z0-9.:]*$/ : /./);
  };
  fc.assert(fc.property(texts, check), { seed: 1, numRuns: 1000 });
});
