// Builds elements. A string always becomes text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Content */
/**
 * A function listens to the event of its key. A string in place of all of them is the class.
 * @typedef {string | Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * Replaces an element's children. False, null and undefined are left out.
 * @template {Element} E
 * @param {E} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const item of content.flat(4)) {
    if (item instanceof Node) element.append(item);
    else if (item || item === 0) element.append(String(item));
  }
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function describe(element, attributes) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes = "", ...content) {
  return fill(describe(document.createElement(tag), attributes), ...content);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 * @returns {SVGElementTagNameMap[T]}
 */
export function svg(tag, attributes = "", ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(describe(element, attributes), ...content);
}
