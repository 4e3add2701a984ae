import { BYTES, COUNTS } from "../charts/frame.js";
import { timeline } from "../charts/timeline.js";
import { openUpload } from "../forms/upload.js";
import { h } from "../lib/dom.js";
import { count, counted, isCount, size } from "../lib/format.js";
import { ancestry, currentSnapshot, snapshotsById } from "../lib/lineage.js";
import { objectLink } from "../lib/links.js";
import { schemaById, transformNamer } from "../lib/schemas.js";
import { blank, button, card, code, facts, link, muted, tiles, when } from "../widgets/blocks.js";
import { partitionCard } from "./files.js";

/** @import {Table, TableMetadata} from "../api/types.js" */

/**
 * What main was at each moment. Unlike its ancestry, the log shows a rollback as a fall.
 * @param {TableMetadata} metadata
 * @param {string} total A key of the snapshots' summaries.
 */
function samples(metadata, total) {
  const byId = snapshotsById(metadata);
  const log = metadata["snapshot-log"];
  const moments = log.length
    ? log
    : [...ancestry(metadata, metadata["current-snapshot-id"])].reverse();
  return moments.flatMap(({ "snapshot-id": id, "timestamp-ms": time }) => {
    const value = byId.get(id)?.summary?.[total];
    return isCount(value) && !Number.isNaN(new Date(time).getTime())
      ? { time, value: Number(value) }
      : [];
  });
}

/** @param {TableMetadata} metadata */
function trends(metadata) {
  /**
   * @param {string} title
   * @param {string} total
   * @param {import("../charts/frame.js").Unit} unit
   * @param {string} tone
   */
  function trend(title, total, unit, tone) {
    const found = samples(metadata, total);
    return card(
      title,
      found.length
        ? timeline(title, found, unit, tone)
        : muted("The table's writers did not record this."),
    );
  }
  return h(
    "div",
    "columns",
    trend("Rows over time", "total-records", COUNTS, "accent"),
    trend("Size over time", "total-files-size", BYTES, "good"),
  );
}

/** @param {Table} table */
function details(table) {
  const { metadata } = table;
  const spec = metadata["partition-specs"].find(
    (each) => each["spec-id"] === metadata["default-spec-id"],
  );
  const columns = schemaById(metadata.schemas, metadata["current-schema-id"]).fields.length;
  const snapshot = currentSnapshot(metadata)?.["snapshot-id"];
  return facts([
    ["Schema", link(counted(columns, "column"), objectLink("table", table, "schema"))],
    [
      "Partitioned by",
      spec?.fields.length ? code(spec.fields.map(transformNamer(metadata)).join(", ")) : "Nothing",
    ],
    [
      "Snapshot",
      snapshot !== undefined &&
        link(code(snapshot), objectLink("table", table, "history", { snapshot })),
    ],
    ["Format version", metadata["format-version"]],
    ["UUID", code(metadata["table-uuid"])],
    ["Location", code(metadata.location)],
  ]);
}

/** @type {import("../pages/table.js").Tab} */
export function overviewTab(table, _, signal) {
  const { metadata } = table;
  const snapshot = currentSnapshot(metadata);
  if (!snapshot) {
    const ways = h(
      "div",
      "row",
      button("Upload Parquet files", () => openUpload(table), "primary"),
      link("or connect an engine", objectLink("table", table, "connect")),
    );
    return [h("div", "card", blank("No data yet", ways)), card("Details", details(table))];
  }
  const summary = snapshot.summary ?? {};
  const deletes = Number(summary["total-delete-files"]) > 0 && summary["total-delete-files"];
  return [
    tiles([
      ["Rows", count(summary["total-records"]), deletes && "before deletes"],
      ["Size", size(summary["total-files-size"])],
      [
        "Data files",
        count(summary["total-data-files"]),
        deletes && `and ${counted(deletes, "delete file")}`,
      ],
      ["Snapshots", count(metadata.snapshots.length)],
      ["Last change", when(metadata["last-updated-ms"])],
    ]),
    trends(metadata),
    h("div", "columns", partitionCard(table, signal), card("Details", details(table))),
  ];
}
