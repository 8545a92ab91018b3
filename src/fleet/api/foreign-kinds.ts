import type { HorizontalPodAutoscaler } from "kubernetes-types/autoscaling/v2.js";
import type { CronJob } from "kubernetes-types/batch/v1.js";
import type { CertificateSigningRequest } from "kubernetes-types/certificates/v1.js";
import type { PersistentVolume } from "kubernetes-types/core/v1.js";
import type { KubeObject, Resource } from "../../kube/api/objects.ts";

const served = <T extends KubeObject>(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`) =>
  ({ apiVersion, kind, plural }) as Resource<T>;

export type NodeMetrics = KubeObject & { usage?: Record<string, string> };
export type SparkApplication = KubeObject & {
  spec?: { type?: string; sparkVersion?: string; schedule?: string };
  status?: {
    applicationState?: { state?: string };
    scheduleState?: string;
    driverInfo?: { podName?: string };
    executorState?: Record<string, string>;
  };
};

export const CSRS = served<CertificateSigningRequest>("certificates.k8s.io/v1", "CertificateSigningRequest");
export const CRON_JOBS = served<CronJob>("batch/v1", "CronJob");
export const VOLUMES = served<PersistentVolume>("v1", "PersistentVolume");
export const AUTOSCALERS = served<HorizontalPodAutoscaler>("autoscaling/v2", "HorizontalPodAutoscaler");
export const NODE_METRICS = served<NodeMetrics>("metrics.k8s.io/v1beta1", "NodeMetrics", "nodes");
export const SPARK_KINDS = ["SparkApplication", "ScheduledSparkApplication"].map((kind) =>
  served<SparkApplication>("sparkoperator.k8s.io/v1beta2", kind),
);

export const SIGNERS = {
  client: "kubernetes.io/kube-apiserver-client-kubelet",
  serving: "kubernetes.io/kubelet-serving",
} as const;
