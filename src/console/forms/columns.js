// The part of a form in which a schema is typed.

import { h } from "../lib/dom.js";
import { button } from "../widgets/blocks.js";
import { input, suggestions } from "../widgets/dialog.js";
import { icon } from "../widgets/icons.js";

/** @import {Schema} from "../api/types.js" */

const TYPES = [
  "string",
  "long",
  "int",
  "double",
  "float",
  "decimal(18,2)",
  "boolean",
  "date",
  "time",
  "timestamp",
  "timestamptz",
  "uuid",
  "binary",
];

export function columnEditor() {
  /** @type {Set<{name: HTMLInputElement, type: HTMLInputElement, required: HTMLInputElement}>} */
  const columns = new Set();
  const types = suggestions(TYPES);
  const list = h("div", "stack tight");
  const add = button([icon("add"), "Add column"], () => addColumn().focus(), "small");

  function addColumn() {
    const column = {
      name: input({ required: true, placeholder: "Name", "aria-label": "Column name" }),
      // The list offers only what matches the text, so the default is not typed in.
      type: input({ placeholder: TYPES[0], list: types.id, "aria-label": "Column type" }),
      required: input({ type: "checkbox" }),
    };
    const click = () => {
      columns.delete(column);
      row.remove();
      add.focus();
    };
    const remove = h(
      "button",
      { type: "button", class: "plain", title: "Remove column", click },
      icon("close"),
    );
    const row = h(
      "div",
      "column",
      column.name,
      column.type,
      h("label", "row", column.required, "Required"),
      remove,
    );
    columns.add(column);
    list.append(row);
    return column.name;
  }

  addColumn();
  return {
    element: h("div", "stack tight", list, h("div", "", add), types),
    /** @returns {Schema} */
    schema: () => ({
      type: "struct",
      fields: [...columns].map(({ name, type, required }, at) => ({
        id: at + 1,
        name: name.value,
        type: type.value.trim() || TYPES[0],
        required: required.checked,
      })),
    }),
  };
}
