/** One line for each value of the CRD, descriptions aside. */
export function structure(value, path = "") {
  if (typeof value !== "object" || path.endsWith(".enum") || path.endsWith(".required"))
    return [`${path}: ${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, member]) =>
    key === "description" && typeof member === "string"
      ? []
      : structure(
          member,
          key === "properties" ? path : `${path}.${key}`.replace(".spec.versions.0.schema.openAPIV3Schema", "schema"),
        ),
  );
}

export const undescribed = (schema, path) => [
  ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    ...(field.description ? [] : [`${path}.${name}`]),
    ...undescribed(field, `${path}.${name}`),
  ]),
  ...[schema.items, schema.additionalProperties].filter(Boolean).flatMap((inner) => undescribed(inner, `${path}[]`)),
];
