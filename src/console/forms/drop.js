// Dropping things, after asking.

import { change, withQuery } from "../api/client.js";
import { namespacePath, objectPath } from "../api/paths.js";
import { dotted } from "../lib/format.js";
import { go, namespaceLink, warehouseLink } from "../lib/links.js";
import { link, muted } from "../widgets/blocks.js";
import { field, input, openForm } from "../widgets/dialog.js";
import { toast } from "../widgets/feedback.js";

/** @import {NamespaceName, ObjectName} from "../api/types.js" */

/**
 * @param {"table" | "view"} kind
 * @param {ObjectName} at
 */
export function openDrop(kind, at) {
  const purge = input({ type: "checkbox" });
  openForm({
    title: `Drop ${dotted(...at.namespace, at.name)}?`,
    body: [
      muted(
        "Engines stop seeing it at once. It can be restored for as long as the server's --drop-retention says: seven days by default.",
      ),
      kind === "table" && field("Delete its files when that time is over", purge),
    ],
    action: `Drop ${kind}`,
    destructive: true,
    async submit() {
      await change(
        "DELETE",
        withQuery(objectPath(kind, at), { purgeRequested: purge.checked || undefined }),
      );
      toast(`Dropped ${at.name}. `, link("Restore it", warehouseLink(at, "dropped")));
      go(namespaceLink(at));
    },
  });
}

/** @param {NamespaceName} at */
export function openDropNamespace(at) {
  openForm({
    title: `Drop ${dotted(...at.namespace)}?`,
    body: muted(
      "Only an empty namespace can be dropped. Its properties and grants go with it, for good.",
    ),
    action: "Drop namespace",
    destructive: true,
    async submit() {
      await change("DELETE", namespacePath(at));
      toast(`Dropped ${dotted(...at.namespace)}.`);
      go(namespaceLink({ ...at, namespace: at.namespace.slice(0, -1) }));
    },
  });
}
