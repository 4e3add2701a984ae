// A table of rows that stays quick however many there are, since it shows only the first ones.

import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { button, muted } from "./blocks.js";

/** @import {Content} from "../lib/dom.js" */

/**
 * A column with a `number` can be sorted by it. Without a title it is for buttons.
 * @template T
 * @typedef {{title?: string, cell: (row: T) => Content, number?: (row: T) => number,
 *   style?: string}} Column
 */

const FILTER_FROM = 12;
const MORE = 200;

/**
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {{text?: (row: T) => string, first?: number}} options `text` is what a filter looks in.
 */
export function listing(rows, columns, { text, first = 100 } = {}) {
  const body = h("tbody");
  const footer = h("div", "row");
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
    input: () => choose(),
  });
  const styles = columns.map(
    ({ title, number, style }) => style ?? (number ? "number" : title ? "" : "actions"),
  );
  let sorted = rows;
  let chosen = rows;

  /** @param {number} amount */
  function show(amount) {
    for (const row of chosen.slice(body.rows.length, body.rows.length + amount)) {
      body.append(
        h(
          "tr",
          "",
          columns.map((column, at) =>
            h("td", { class: styles[at], "data-title": column.title }, column.cell(row)),
          ),
        ),
      );
    }
    const shown = body.rows.length;
    more.hidden = shown === chosen.length;
    footer.hidden = shown === rows.length;
    fill(status, chosen.length ? `${count(shown)} of ${count(chosen.length)}` : "Nothing matches.");
  }

  function choose() {
    const wanted = filter.value.toLowerCase();
    chosen =
      text && wanted ? sorted.filter((row) => text(row).toLowerCase().includes(wanted)) : sorted;
    fill(body);
    show(first);
  }

  const headers = columns.map(({ title, number }, at) => {
    const header = h(
      "th",
      { scope: "col", class: styles[at] },
      title ?? h("span", "unseen", "Actions"),
    );
    if (!number) return header;
    const sort = () => {
      const sign = header.ariaSort === "descending" ? 1 : -1;
      for (const each of headers) each.ariaSort = null;
      header.ariaSort = sign < 0 ? "descending" : "ascending";
      sorted = rows.toSorted((a, b) => sign * (number(a) - number(b)));
      choose();
    };
    return fill(header, button(title, sort));
  });

  const status = muted();
  const more = button("Show more", () => show(MORE), "small");
  fill(footer, more, status);
  show(first);
  // On a narrow screen each row becomes a block, or its buttons would be out of sight.
  const table = h(
    "table",
    styles.includes("actions") ? "stacks" : "",
    h("thead", "", h("tr", "", headers)),
    body,
  );
  return h(
    "div",
    "stack listing",
    text && rows.length >= FILTER_FROM && filter,
    h("div", "scroll", table),
    footer,
  );
}
