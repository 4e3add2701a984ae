import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;

/** Iceberg's namespace and table tests, with every feature on that REST can express. */
class GrowlerCatalogTests extends CatalogTests<RESTCatalog> {
  private final RESTCatalog client = Growler.connect("growler", Map.of());

  @AfterEach
  void emptyTheCatalog() throws IOException {
    Growler.empty(client, Namespace.empty());
    client.close();
  }

  @Override
  protected RESTCatalog catalog() {
    return client;
  }

  @Override
  protected RESTCatalog initCatalog(String name, Map<String, String> settings) {
    return Growler.connect(name, settings);
  }

  /** The inherited locations are fixed paths in /tmp, which runs would share and leave behind. */
  @Override
  protected String baseTableLocation(TableIdentifier table) {
    String folder = System.getProperty("java.io.tmpdir");
    return "file:" + folder + "/" + table.namespace() + "/" + table.name();
  }

  @Override
  protected boolean requiresNamespaceCreate() {
    return true;
  }

  @Override
  protected boolean supportsServerSideRetry() {
    return true;
  }

  @Override
  protected boolean supportsNestedNamespaces() {
    return true;
  }

  @Override
  protected boolean supportsNamesWithSlashes() {
    return true;
  }

  @Override
  protected boolean supportsNamesWithDot() {
    return true;
  }

  @Override
  protected boolean supportsVariant() {
    return true;
  }
}
