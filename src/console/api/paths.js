// The API's paths, relative to the server's root.

/** @import {NamespaceName, ObjectName} from "./types.js" */

export const SERVER = new URL("..", document.baseURI);
export const WAREHOUSES = "api/v1/warehouses";
export const PRINCIPALS = "api/v1/principals";

/**
 * A browser resolves "." and ".." however they are escaped, and would reach another object.
 * @param {string} name
 */
export function segment(name) {
  if (name === "." || name === "..") {
    throw new Error(`A browser cannot put the name "${name}" in a URL. Use the command line.`);
  }
  return encodeURIComponent(name);
}

/** @param {string[]} levels */
export const joinLevels = (levels) => levels.join("\x1f");

/** @param {{warehouse: string}} at */
export const specRoot = (at) => `v1/${segment(at.warehouse)}`;

/** @param {{warehouse: string}} at */
export const ownRoot = (at) => `${WAREHOUSES}/${segment(at.warehouse)}`;

/** @param {NamespaceName} at */
export function namespacePath(at, root = specRoot(at)) {
  return `${root}/namespaces/${segment(joinLevels(at.namespace))}`;
}

/**
 * @param {"table" | "view"} kind
 * @param {ObjectName} at
 */
export const objectPath = (kind, at) => `${namespacePath(at)}/${kind}s/${segment(at.name)}`;

/** @param {ObjectName} at */
export const ownTablePath = (at) => `${namespacePath(at, ownRoot(at))}/tables/${segment(at.name)}`;
