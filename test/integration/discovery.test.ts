import { describe } from "vitest";
import { AGENT_SERVICE_CONFIGS } from "../../src/discovery/api/service-config.ts";
import { useCluster } from "../support/cluster.ts";
import { RACKS } from "../support/discovery.ts";
import { agentCases } from "./discovery/agents.cases.ts";
import { configCases } from "./discovery/config.cases.ts";
import { imageCases } from "./discovery/images.cases.ts";

const cluster = await useCluster({ namespaces: [RACKS], kinds: [AGENT_SERVICE_CONFIGS] });

// Each has an operator of its own. The last installs webhooks and Routes, which stay.
describe("images", () => imageCases(cluster));
describe("machines", () => agentCases(cluster));
describe("the AgentServiceConfig", () => configCases(cluster));
