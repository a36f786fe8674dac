/** Converts a TypeScript type to JSON Schema. Where a type refers to itself, any value fits. */

import ts from "typescript";

export interface Schema {
  type?: string;
  anyOf?: Schema[];
  [keyword: string]: unknown;
}

export class NotJson extends Error {}

const { TypeFlags: Is } = ts;
const DEEPEST = 12;
const SIMPLE: [ts.TypeFlags, string][] = [
  [Is.StringLike, "string"],
  [Is.NumberLike, "number"],
  [Is.BigIntLike, "integer"],
  [Is.Boolean, "boolean"],
  [Is.Null | Is.VoidLike, "null"],
  [Is.NonPrimitive, "object"],
];

export function schemaOf(checker: ts.TypeChecker, root: ts.Type, isInput: boolean): Schema {
  function of(type: ts.Type, above: ts.Type[]): Schema {
    const isOpen = type.flags & (Is.Any | Is.Unknown | Is.Never | Is.TypeParameter);
    if (isOpen || above.includes(type) || above.length > DEEPEST) return {};
    const inner = (part: ts.Type) => of(part, [...above, type]);
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value };
    if (type.flags & Is.BooleanLiteral) return { const: checker.typeToString(type) === "true" };
    const simple = SIMPLE.find(([flags]) => type.flags & flags);
    if (simple) return { type: simple[1] };
    if (type.isUnion()) {
      return union(type.types.filter((one) => !(one.flags & Is.Undefined)).map(inner));
    }
    const branded = type.isIntersection() && type.types.find((one) => !(one.flags & Is.Object));
    return branded ? inner(branded) : container(type, inner);
  }

  function container(type: ts.Type, inner: (part: ts.Type) => Schema): Schema {
    const parts = () => checker.getTypeArguments(type as ts.TypeReference).map(inner);
    if (checker.isArrayType(type)) return { type: "array", items: parts()[0] };
    if (checker.isTupleType(type)) {
      const { minLength, combinedFlags } = (type as ts.TupleTypeReference).target;
      if (combinedFlags & ts.ElementFlags.Variable) return { type: "array", items: union(parts()) };
      return { type: "array", prefixItems: parts(), minItems: minLength, items: false };
    }
    const name = type.getSymbol()?.name;
    if (!isInput) { // The runner turns these into JSON on the way out.
      if (type.getProperty("toJSON")) return { type: "string" };
      if (name === "Set") return { type: "array", items: parts()[0] };
      if (name === "Map") return { type: "object", additionalProperties: parts()[1] };
    }
    const fields = checker.getPropertiesOfType(type);
    const hasMethods = fields.some((field) => field.flags & ts.SymbolFlags.Method);
    if (hasMethods || type.getCallSignatures().length || type.flags & Is.ESSymbolLike) {
      throw new NotJson(checker.typeToString(type));
    }
    const others = type.getStringIndexType() ?? type.getNumberIndexType();
    return {
      type: "object",
      properties: Object.fromEntries(fields.map((field) => {
        const description = ts.displayPartsToString(field.getDocumentationComment(checker));
        const schema = inner(checker.getTypeOfSymbol(field));
        return [field.name, description ? { ...schema, description } : schema];
      })),
      required: fields.filter(isRequired).map((field) => field.name),
      additionalProperties: others ? inner(others) : false,
    };
  }

  function isRequired(field: ts.Symbol): boolean {
    const type = checker.getTypeOfSymbol(field);
    const mayBeAbsent = type.isUnion() && type.types.some((one) => one.flags & Is.Undefined);
    return !(field.flags & ts.SymbolFlags.Optional) && !mayBeAbsent;
  }

  return of(root, []);
}

function union(members: Schema[]): Schema {
  if ([true, false].every((value) => members.some((one) => one.const === value))) {
    members = [...members.filter((one) => typeof one.const !== "boolean"), { type: "boolean" }];
  }
  if (members.length === 1) return members[0];
  const isEnum = members.every((one) => "const" in one);
  return isEnum ? { enum: members.map((one) => one.const) } : { anyOf: members };
}
