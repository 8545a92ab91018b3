const OFF = { ipv4: { enabled: false }, ipv6: { enabled: false } };
const nic = (index: number, more = {}) => ({
  name: `eth${index}`,
  "profile-name": `eth${index}`,
  type: "ethernet",
  state: "up",
  mtu: 1500,
  "mac-address": `02:00:00:00:00:1${index}`,
  ...OFF,
  ...more,
});
const STORAGE_ROUTE = {
  destination: "10.2.0.0/16",
  "next-hop-interface": "bond0.100",
  "next-hop-address": "10.1.0.1",
  "table-id": 254,
};

/** eth0 has the default route by DHCP, eth1 is spare, and eth2 is under a bond with a VLAN. */
export const SAVED_STATE = {
  interfaces: [
    nic(0, { ipv4: { enabled: true, dhcp: true, address: [{ ip: "192.0.2.10", "prefix-length": 24 }] } }),
    nic(1),
    nic(2, { controller: "bond0" }),
    {
      name: "bond0",
      type: "bond",
      state: "up",
      mtu: 1500,
      ...OFF,
      "link-aggregation": { mode: "active-backup", port: ["eth2"] },
    },
    {
      name: "bond0.100",
      type: "vlan",
      state: "up",
      mtu: 1500,
      ...OFF,
      ipv4: { enabled: true, dhcp: false, address: [{ ip: "10.1.0.5", "prefix-length": 24 }] },
      vlan: { "base-iface": "bond0", id: 100 },
    },
  ],
  routes: {
    running: [
      {
        destination: "0.0.0.0/0",
        "next-hop-interface": "eth0",
        "next-hop-address": "192.0.2.1",
        metric: 100,
        "table-id": 254,
      },
      STORAGE_ROUTE,
    ],
    config: [STORAGE_ROUTE],
  },
  "dns-resolver": { running: { server: ["192.0.2.1"] }, config: {} },
};
