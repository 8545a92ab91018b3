"""Uses each emulated BMC through sushy, and prints what it saw as JSON. Arguments: user, password, then origins."""
import json
import sys

import sushy
from sushy import auth


def use(origin, username, password):
    root = sushy.Sushy(origin + "/redfish/v1", auth=auth.SessionAuth(username, password))
    system = root.get_system(root.get_system_collection().members_identities[-1])
    storage = system.storage.get_members()[0]
    seen = {
        "power": system.power_state.value,
        "serial": system.serial_number,
        "memory": system.memory_summary.size_gib,
        "threads": system.processors.summary.count,
        "macs": sorted(system.ethernet_interfaces.summary),
        "drives": [drive.capacity_bytes for drive in storage.drives],
        # Not the registry: Debian's sushy lacks a folder that it needs to read any.
        "settings": list(system.bios.attributes),
    }

    slots = system.managers[0].virtual_media.get_members()
    slot = [each for each in slots if sushy.VirtualMediaType.CD in each.media_types][-1]
    slot.insert_media("http://images.example/old.iso")
    slot.refresh()
    slot.eject_media()
    slot.refresh()
    slot.insert_media("http://images.example/live.iso")
    system.set_system_boot_options(sushy.BootSource.CD, enabled=sushy.BootSourceOverrideEnabled.ONCE)
    system.bios.set_attributes({"LogicalProc": "Disabled"})
    system.secure_boot.set_enabled(True)
    drives = [{"@odata.id": link} for link in storage.drives_identities[:2]]
    storage.volumes.create({"RAIDType": "RAID1", "Links": {"Drives": drives}})
    root.get_event_service().subscriptions.create({"Destination": "https://events.example/", "Protocol": "Redfish"})
    system.reset_system(sushy.ResetType.ON)
    system.refresh()
    return dict(seen, after=system.power_state.value)


print(json.dumps([use(origin, *sys.argv[1:3]) for origin in sys.argv[3:]]))
