import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;

/** Clients of the server that the system property `uri` names. */
final class Growler {
  /** Iceberg's tests of catalog-level defaults and overrides expect these client settings. */
  private static final Map<String, String> EXPECTED_SETTINGS =
      Map.of(
          "table-default.default-key1", "catalog-default-key1",
          "table-default.default-key2", "catalog-default-key2",
          "table-default.override-key3", "catalog-default-key3",
          "table-override.override-key3", "catalog-override-key3",
          "table-override.override-key4", "catalog-override-key4",
          "view-default.key1", "catalog-default-key1",
          "view-default.key2", "catalog-default-key2",
          "view-default.key3", "catalog-default-key3",
          "view-override.key3", "catalog-override-key3",
          "view-override.key4", "catalog-override-key4");

  private Growler() {}

  static RESTCatalog connect(String name, Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(EXPECTED_SETTINGS);
    settings.put("uri", System.getProperty("uri"));
    settings.put("warehouse", "default");
    settings.putAll(more);

    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize(name, settings);
    return catalog;
  }

  /** Drops everything below `parent`. Every test expects an empty catalog. */
  static void empty(RESTCatalog catalog, Namespace parent) {
    for (Namespace namespace : catalog.listNamespaces(parent)) {
      empty(catalog, namespace);
      catalog.listViews(namespace).forEach(catalog::dropView);
      catalog.listTables(namespace).forEach(table -> catalog.dropTable(table, false));
      catalog.dropNamespace(namespace);
    }
  }
}
