// A table's columns, how they came to be, and how its files are laid out.

import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { schemaById, schemaChanges, transformNamer } from "../lib/schemas.js";
import { badge, card, code, muted, when } from "../widgets/blocks.js";
import { columnListing } from "../widgets/columns.js";
import { listing } from "../widgets/listing.js";

/** @import {Schema, TableMetadata} from "../api/types.js" */

/** @type {Record<string, string>} */
const TONES = { added: "good", dropped: "bad", renamed: "violet", changed: "warn" };

/** @param {TableMetadata} metadata */
function evolution(metadata) {
  const schemas = metadata.schemas.toSorted(
    (a, b) => Number(b["schema-id"]) - Number(a["schema-id"]),
  );
  /** @type {Map<number | undefined, number>} */
  const firstUses = new Map();
  for (const { "schema-id": id, "timestamp-ms": time } of metadata.snapshots) {
    firstUses.set(id, Math.min(time, firstUses.get(id) ?? time));
  }

  /** @param {Schema} schema */
  function name({ "schema-id": id }) {
    const time = firstUses.get(id);
    return [
      h(
        "div",
        "row",
        h("span", "name", `Schema ${id}`),
        id === metadata["current-schema-id"] && badge("current", "accent"),
      ),
      time !== undefined && h("small", "", "first written ", when(time)),
    ];
  }

  /** @param {Schema} schema */
  function changes(schema) {
    const older = schemas[schemas.indexOf(schema) + 1];
    if (!older) return muted(`Started with ${counted(schema.fields.length, "column")}`);
    const items = schemaChanges(older, schema).map(({ verb, column, detail }) =>
      h("li", "row", badge(verb, TONES[verb]), column && code(column), h("small", "", detail)),
    );
    return h("ul", "stack tight", items);
  }
  return listing(
    schemas,
    [
      { title: "Schema", cell: name, style: "whole" },
      { title: "Changes", cell: changes },
    ],
    { first: 10 },
  );
}

/** @param {TableMetadata} metadata */
function layout(metadata) {
  const word = transformNamer(metadata);
  const specs = metadata["partition-specs"]
    .toSorted((a, b) => b["spec-id"] - a["spec-id"])
    .map(({ "spec-id": id, fields }) =>
      h(
        "li",
        "row",
        fields.length ? code(fields.map(word).join(", ")) : "Unpartitioned",
        metadata["partition-specs"].length > 1 &&
          (id === metadata["default-spec-id"] ? badge("current", "accent") : badge(`spec ${id}`)),
      ),
    );
  const order = metadata["sort-orders"].find(
    (each) => each["order-id"] === metadata["default-sort-order-id"],
  );
  const terms = order?.fields.map(
    (each) => `${word(each)} ${each.direction} ${each["null-order"].replace("-", " ")}`,
  );
  return [
    card("Partitioning", h("ul", "stack tight", specs)),
    card("Sort order", h("p", "", terms?.length ? code(terms.join(", ")) : "Unsorted")),
  ];
}

/** @type {import("../pages/table.js").Tab} */
export function schemaTab({ metadata }) {
  const columns = card(
    "Columns",
    columnListing(schemaById(metadata.schemas, metadata["current-schema-id"])),
  );
  return h(
    "div",
    "columns top-aligned",
    columns,
    h("div", "stack", layout(metadata), card("How the schema changed", evolution(metadata))),
  );
}
