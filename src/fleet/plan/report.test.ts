import { expect, test } from "vitest";
import { requestsOf } from "./amounts.ts";
import { ReportBuilder } from "./report.ts";

const cpu = (amount, more?) => ({ resources: { requests: { cpu: amount } }, ...more });

test.for([
  ["containers add up", { containers: [cpu("100m"), cpu("200m")] }, 0.3],
  ["a greater init container counts instead", { initContainers: [cpu("2")], containers: [cpu("1")] }, 2],
  [
    "a sidecar runs beside both",
    { initContainers: [cpu("1", { restartPolicy: "Always" }), cpu("3")], containers: [cpu("1")] },
    4,
  ],
  [
    "the pod's own request wins, plus overhead",
    { ...cpu("4"), overhead: { cpu: "250m" }, containers: [cpu("1")] },
    4.25,
  ],
])("%s", ([, spec, cores]) => {
  expect(requestsOf(spec)).toEqual({ cpu: cores });
});

test("usage stands beside capacity, and budgets block only where a drain would evict", () => {
  const builder = new ReportBuilder();
  for (const name of ["a", "b", "c"])
    builder.node({ metadata: { name }, status: { allocatable: { cpu: "4", memory: "1Gi" } } });
  builder.usage({ metadata: { name: "a" }, usage: { cpu: "1250000000n", memory: "1024Ki" } });
  const budget = (name, app, disruptionsAllowed) =>
    builder.budget({
      metadata: { namespace: "web", name },
      spec: { selector: app && { matchLabels: { app } } },
      status: { disruptionsAllowed },
    });
  const pod = (app, nodeName, kind = "ReplicaSet") =>
    builder.pod({
      metadata: { namespace: "web", labels: { app }, ownerReferences: [{ kind, controller: true }] },
      spec: { nodeName, containers: [cpu("1")] },
    });
  budget("spent", "db", 0);
  budget("roomy", "web", 1);
  budget("first", "twice", 1);
  budget("second", "twice", 1);
  budget("selects-none", undefined, 0);
  pod("db", "a");
  pod("db", "b", "DaemonSet");
  pod("db", undefined);
  pod("web", "b");
  pod("twice", "c");

  const { totals, blockingBudgets } = builder.finish("east", 0);
  expect(totals).toMatchObject({
    unscheduledPods: 1,
    resources: { cpu: { allocatable: 12, requested: 4, used: 1.25 }, memory: { used: 2 ** 20 } },
  });
  expect(blockingBudgets).toMatchObject([
    { name: "spent", reason: "NoDisruptionAllowed", nodes: ["a"] },
    { name: "first", reason: "Overlaps", nodes: ["c"] },
    { name: "second", reason: "Overlaps", nodes: ["c"] },
  ]);
});
