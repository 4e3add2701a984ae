import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.JsonUtil;

/** Iceberg's Java library as a client. It stays warm, and answers each line of JSON with one. */
public class Client {
  private final Map<String, String> storage;
  private final S3FileIO files = new S3FileIO();
  private final Map<String, RESTCatalog> catalogs = new HashMap<>();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

  Client(Map<String, String> storage) {
    this.storage = storage;
    files.initialize(storage);
  }

  public static void main(String[] arguments) throws Exception {
    Client client =
        new Client(JsonUtil.parse(arguments[0], json -> JsonUtil.getStringMap("settings", json)));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      Object reply;
      try {
        reply = client.answer(JsonUtil.mapper().readTree(line));
      } catch (Exception failure) {
        failure.printStackTrace();
        reply = Map.of("error", failure.toString());
      }
      System.out.println(JsonUtil.mapper().writeValueAsString(reply));
    }
  }

  private Object answer(JsonNode request) throws Exception {
    return switch (request.get("action").asText()) {
      case "append" -> append(request);
      case "missing" -> missing(request);
      case "plan" -> plan(request);
      default -> throw new IllegalArgumentException("Unknown action: " + request);
    };
  }

  private Table load(JsonNode request) {
    RESTCatalog catalog =
        catalogs.computeIfAbsent(
            request.get("uri").asText(),
            uri -> {
              Map<String, String> settings = new HashMap<>(storage);
              settings.put("uri", uri);
              // Reports are no part of a commit, and growler's writers send none.
              settings.put("rest-metrics-reporting-enabled", "false");
              RESTCatalog made = new RESTCatalog();
              made.initialize("peer", settings);
              return made;
            });
    return catalog.loadTable(TableIdentifier.parse(request.get("table").asText()));
  }

  /** Writers that are still retrying when the time is up are interrupted, and count for nothing. */
  private Object append(JsonNode request) throws InterruptedException {
    acknowledged.clear();
    // Nessie acknowledges every first append to an empty table, and keeps only the last of them.
    appendFile(load(request), 0);
    List<Table> tables = new ArrayList<>();
    while (tables.size() < request.get("writers").asInt()) {
      tables.add(load(request));
    }
    AtomicInteger begun = new AtomicInteger();
    AtomicInteger inTime = new AtomicInteger();
    AtomicInteger unknown = new AtomicInteger();
    AtomicReference<RuntimeException> broken = new AtomicReference<>();
    long milliseconds = request.get("milliseconds").asLong();
    long deadline = System.nanoTime() + milliseconds * 1_000_000;

    List<Thread> writers = new ArrayList<>();
    for (Table table : tables) {
      Runnable work =
          () -> {
            while (System.nanoTime() < deadline) {
              try {
                appendFile(table, begun.incrementAndGet());
                inTime.addAndGet(System.nanoTime() < deadline ? 1 : 0);
              } catch (CommitStateUnknownException failure) {
                unknown.incrementAndGet();
              } catch (RuntimeException failure) {
                if (System.nanoTime() < deadline) {
                  broken.compareAndSet(null, failure);
                }
              }
            }
          };
      writers.add(Thread.ofPlatform().start(work));
    }
    Thread.sleep(Math.max(0, (deadline - System.nanoTime()) / 1_000_000) + 1);
    for (Thread writer : writers) {
      writer.interrupt();
    }
    for (Thread writer : writers) {
      writer.join();
    }
    if (broken.get() != null) {
      throw broken.get();
    }
    return Map.of("accepted", inTime.get(), "unknown", unknown.get());
  }

  private void appendFile(Table table, int number) {
    String path = table.location() + "/data/day=2024-01-01/" + number + ".parquet";
    DataFiles.Builder file =
        DataFiles.builder(table.spec())
            .withPath(path)
            .withPartitionPath("day=2024-01-01")
            .withRecordCount(1000)
            .withFileSizeInBytes(100_000);
    table.newFastAppend().appendFile(file.build()).commit();
    acknowledged.add(path);
  }

  /** The acknowledged files of the last appends that the table does not have. */
  private Object missing(JsonNode request) throws IOException {
    paths(load(request).newScan()).forEach(acknowledged::remove);
    return Map.of("paths", acknowledged);
  }

  /** Plans again and again on a table that is loaded once. */
  private Object plan(JsonNode request) throws IOException {
    String location = request.get("location").asText();
    Table table = new BaseTable(new StaticTableOperations(location, files), "planned");
    Expression filter = ExpressionParser.fromJson(request.get("filter").toString(), table.schema());
    table.currentSnapshot().dataManifests(files);
    List<Double> latencies = new ArrayList<>();
    List<List<String>> plans = new ArrayList<>();
    long deadline = System.nanoTime() + request.get("milliseconds").asLong() * 1_000_000;
    do {
      long began = System.nanoTime();
      plans.add(paths(table.newScan().filter(filter)));
      latencies.add((System.nanoTime() - began) / 1e6);
    } while (System.nanoTime() < deadline);
    return Map.of("latencies", latencies, "plans", plans);
  }

  private static List<String> paths(TableScan scan) throws IOException {
    List<String> paths = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      tasks.forEach(task -> paths.add(task.file().location()));
    }
    return paths;
  }
}
