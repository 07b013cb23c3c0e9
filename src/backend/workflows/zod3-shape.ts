// Zod 3 cannot write JSON Schema. This gives the agent the shape; refinements reach it as errors on a retry.

export interface Zod3Schema {
  _def: Definition;
  isOptional(): boolean;
}

interface Definition {
  typeName: string;
  description?: string;
  shape?: () => Record<string, Zod3Schema>;
  type?: Zod3Schema;
  innerType?: Zod3Schema;
  schema?: Zod3Schema;
  valueType?: Zod3Schema;
  items?: Zod3Schema[];
  options?: Zod3Schema[];
  values?: object;
  value?: unknown;
}

export function zod3Shape({ _def: definition }: Zod3Schema): object {
  return { ...shapeOf(definition), ...(definition.description && { description: definition.description }) };
}

function shapeOf(definition: Definition): object {
  const inner = definition.innerType ?? definition.schema ?? definition.type ?? definition.valueType;
  const innerShape = inner ? zod3Shape(inner) : {};
  switch (definition.typeName) {
    case "ZodString":
    case "ZodNumber":
    case "ZodBoolean":
    case "ZodNull":
      return { type: definition.typeName.slice("Zod".length).toLowerCase() };
    case "ZodObject": {
      const fields = Object.entries(definition.shape?.() ?? {});
      return {
        type: "object",
        properties: Object.fromEntries(fields.map(([name, field]) => [name, zod3Shape(field)])),
        required: fields.filter(([, field]) => !field.isOptional()).map(([name]) => name),
      };
    }
    case "ZodArray":
      return { type: "array", items: innerShape };
    case "ZodTuple":
      return { type: "array", prefixItems: definition.items?.map(zod3Shape) };
    case "ZodRecord":
      return { type: "object", additionalProperties: innerShape };
    case "ZodEnum":
    case "ZodNativeEnum":
      return { enum: Object.values(definition.values ?? {}) };
    case "ZodLiteral":
      return { const: definition.value };
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return { anyOf: definition.options?.map(zod3Shape) };
    case "ZodNullable":
      return { anyOf: [innerShape, { type: "null" }] };
    default:
      return innerShape;
  }
}
