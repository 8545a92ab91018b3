import type { Rig } from "../rig.ts";

export const rig: Rig = {
  debianPackages: [
    "network-manager",
    "dbus",
    "dnsmasq-base",
    "iputils-ping",
    "kmod",
    "user-mode-linux",
    "openvswitch-switch",
  ],
};
