import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.AfterEach;

/** Iceberg's view tests. */
class GrowlerViewTests extends ViewCatalogTests<RESTCatalog> {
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
  protected Catalog tableCatalog() {
    return client;
  }

  @Override
  protected boolean requiresNamespaceCreate() {
    return true;
  }

  @Override
  protected boolean supportsServerSideRetry() {
    return true;
  }
}
