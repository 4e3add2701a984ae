// Reading schemas and partition specs.

/** @import {Field, Partitioned, Schema, TableMetadata, Transformed, Type} from "../api/types.js" */

/** @typedef {Field & {path: string, depth: number, parent?: number}} Column */

/**
 * @param {Type} type
 * @returns {Field[]}
 */
function childrenOf(type) {
  if (typeof type === "string") return [];
  if (type.type === "struct") return type.fields;
  if (type.type === "list") {
    return [
      {
        id: type["element-id"],
        name: "element",
        type: type.element,
        required: type["element-required"],
      },
    ];
  }
  return [
    { id: type["key-id"], name: "key", type: type.key, required: true },
    { id: type["value-id"], name: "value", type: type.value, required: type["value-required"] },
  ];
}

/**
 * Every field, each followed by those inside it.
 * @param {Type} type
 * @param {Column} [parent]
 * @returns {Column[]}
 */
export function columnsOf(type, parent) {
  return childrenOf(type).flatMap((field) => {
    const column = parent
      ? {
          ...field,
          path: `${parent.path}.${field.name}`,
          depth: parent.depth + 1,
          parent: parent.id,
        }
      : { ...field, path: field.name, depth: 0 };
    return [column, ...columnsOf(field.type, column)];
  });
}

/** @param {Type} type */
export const typeName = (type) => (typeof type === "string" ? type : type.type);

/**
 * @param {Schema[]} schemas
 * @param {number} id
 */
export const schemaById = (schemas, id) =>
  schemas.find((each) => each["schema-id"] === id) ?? schemas[0];

/**
 * What turned one schema into the next. A column is followed by its id, as Iceberg follows it.
 * @param {Schema} older
 * @param {Schema} newer
 */
export function schemaChanges(older, newer) {
  const before = new Map(columnsOf(older).map((column) => [column.id, column]));
  const after = new Map(columnsOf(newer).map((column) => [column.id, column]));
  /** @type {{verb: string, column: string, detail: string}[]} */
  const changes = [];
  for (const { id, parent, path, name, type, required, doc } of after.values()) {
    const old = before.get(id);
    const note = (/** @type {string} */ verb, detail = "") =>
      changes.push({ verb, column: path, detail });
    if (!old) {
      if (parent === undefined || before.has(parent)) note("added", typeName(type));
      continue;
    }
    if (old.name !== name) note("renamed", `was ${old.name}`);
    if (typeName(old.type) !== typeName(type))
      note("changed", `${typeName(old.type)} → ${typeName(type)}`);
    if (old.required !== required) note("changed", required ? "now required" : "now optional");
    if (old.doc !== doc) note("described", doc);
  }
  for (const { id, parent, path, type } of before.values()) {
    if (!after.has(id) && (parent === undefined || after.has(parent))) {
      changes.push({ verb: "dropped", column: path, detail: typeName(type) });
    }
  }
  const order = (/** @type {typeof before} */ one, /** @type {typeof before} */ other) =>
    [...one.keys()].filter((id) => other.has(id)).join();
  if (order(before, after) !== order(after, before))
    changes.push({ verb: "reordered", column: "", detail: "" });
  if (String(older["identifier-field-ids"] ?? []) !== String(newer["identifier-field-ids"] ?? [])) {
    changes.push({ verb: "changed", column: "", detail: "the identifier columns" });
  }
  return changes;
}

/**
 * Gives a function that words a transform as SQL does: `bucket(16, id)`.
 * @param {TableMetadata} metadata
 */
export function transformNamer(metadata) {
  const schemas = [
    ...metadata.schemas,
    schemaById(metadata.schemas, metadata["current-schema-id"]),
  ];
  const paths = new Map(
    schemas.flatMap((each) => columnsOf(each)).map((column) => [column.id, column.path]),
  );
  return (/** @type {Transformed} */ field) => {
    const column = paths.get(field["source-id"]) ?? `field ${field["source-id"]}`;
    const [name, argument] = field.transform.split(/[[\]]/);
    return name === "identity" ? column : `${name}(${argument ? `${argument}, ` : ""}${column})`;
  };
}

/**
 * The time transforms count their unit from 1970.
 * @param {string | undefined} transform
 * @param {Partitioned["partition"][number]} value
 */
function partitionValue(transform, value) {
  if (typeof value !== "number") return String(value);
  if (transform === "year") return String(1970 + value);
  if (transform === "month") {
    return `${1970 + Math.floor(value / 12)}-${String((((value % 12) + 12) % 12) + 1).padStart(2, "0")}`;
  }
  const hour = transform === "hour" && new Date(value * 3600e3).toJSON();
  return hour ? hour.replace(/T(\d\d).*/, " $1h") : String(value);
}

/**
 * @param {TableMetadata} metadata
 * @param {Partitioned} item
 */
export function partitionName(metadata, item) {
  const fields =
    metadata["partition-specs"].find((spec) => spec["spec-id"] === item["spec-id"])?.fields ?? [];
  const values = item.partition.map((value, at) => partitionValue(fields[at]?.transform, value));
  return {
    short: values.join(" / ") || "unpartitioned",
    full: values.map((value, at) => `${fields[at]?.name}=${value}`).join(", ") || "unpartitioned",
  };
}
