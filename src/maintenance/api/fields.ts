export * from "../../kube/api/fields.ts";
