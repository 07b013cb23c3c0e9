/** A JSON Schema as one line a field, such as `in.items[].id?: string`, so that a diff names what changed. */
export function fieldLines(schema, path) {
  const forms = schema.anyOf ?? schema.oneOf ?? [schema];
  const inner = forms.flatMap((form) => innerLines(form, path.replace(/\?$/, "")));
  const isImplied = forms.length === 1 && inner.length > 0 && !path.endsWith("?");
  const fallback = "default" in schema ? ` = ${JSON.stringify(schema.default)}` : "";
  return [...(isImplied ? [] : [`${path}: ${forms.map(typeOf).join(" | ")}${fallback}`]), ...inner];
}

function innerLines({ items, properties = {}, required = [] }, path) {
  if (items) return fieldLines(items, `${path}[]`);
  return Object.keys(properties)
    .sort()
    .flatMap((name) => fieldLines(properties[name], `${path}.${name}${required.includes(name) ? "" : "?"}`));
}

function typeOf(schema) {
  const values = "const" in schema ? [schema.const] : schema.enum;
  return (values?.map((value) => JSON.stringify(value)) ?? [schema.type ?? "any"].flat()).join(" | ");
}
