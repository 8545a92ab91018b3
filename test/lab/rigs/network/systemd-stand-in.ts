import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { Message, sessionBus, type Variant } from "@jellybrick/dbus-next";

/** Answers StartTransientUnit on a node's bus, as the systemd that the lab lacks would. */
export async function standInForSystemd(): Promise<void> {
  const bus = sessionBus({ busAddress: "unix:path=/run/dbus/system_bus_socket" });
  bus.addMethodHandler((call: Message) => {
    if (call.member !== "StartTransientUnit" || call.signature !== "ssa(sv)a(sa(sv))") return false;
    const properties = new Map(call.body[2] as [string, Variant<[string, string[], boolean][]>][]);
    for (const [program, [, ...args]] of properties.get("ExecStart")?.value ?? [])
      spawn(program, args, { stdio: "ignore" });
    bus.send(Message.newMethodReturn(call, "o", ["/org/freedesktop/systemd1/job/1"]));
    return true;
  });
  await bus.requestName("org.freedesktop.systemd1");
  mkdirSync("/run/systemd/system", { recursive: true });
}
