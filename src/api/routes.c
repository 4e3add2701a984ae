#include "handlers.h"

#define NAMESPACE SPEC_ROOT "/namespaces/{namespace}"
#define TABLE NAMESPACE "/tables/{table}"
#define VIEW NAMESPACE "/views/{view}"
#define OWN_NAMESPACE OWN_ROOT "/namespaces/{namespace}"
#define OWN_TABLE OWN_NAMESPACE "/tables/{table}"

enum {
    JSON_CHANGE = ROUTE_JSON | ROUTE_CHANGE,
    CONTENTS = TAKES_PAGE | TAKES_SNAPSHOT | TAKES_FILTER
};

const api_route api_routes[] = {
    {"GET", "/v1/config", "getConfig", get_config, 0, 0},

    {"GET", SPEC_ROOT "/namespaces", "listNamespaces", list_namespaces, 0, 0},
    {"POST", SPEC_ROOT "/namespaces", "createNamespace", create_namespace, JSON_CHANGE, 0},
    {"GET", NAMESPACE, "loadNamespaceMetadata", load_namespace, 0, 0},
    {"HEAD", NAMESPACE, "namespaceExists", namespace_exists, 0, 0},
    {"DELETE", NAMESPACE, "dropNamespace", drop_namespace, ROUTE_CHANGE, 0},
    {"POST", NAMESPACE "/properties", "updateProperties", update_namespace, JSON_CHANGE, 0},

    {"GET", NAMESPACE "/tables", "listTables", list_objects, 0, OBJECT_TABLE},
    {"POST", NAMESPACE "/tables", "createTable", create_object, JSON_CHANGE, OBJECT_TABLE},
    {"POST", NAMESPACE "/register", "registerTable", register_object, JSON_CHANGE, OBJECT_TABLE},
    {"GET", TABLE, "loadTable", load_object, 0, OBJECT_TABLE},
    {"HEAD", TABLE, "tableExists", object_exists, 0, OBJECT_TABLE},
    {"POST", TABLE, "updateTable", commit_object, JSON_CHANGE, OBJECT_TABLE},
    {"DELETE", TABLE, "dropTable", drop_object, ROUTE_CHANGE, OBJECT_TABLE},
    {"POST", TABLE "/unregister", "unregisterTable", unregister_table, ROUTE_CHANGE, OBJECT_TABLE},
    {"POST", TABLE "/metrics", "reportMetrics", report_metrics, ROUTE_JSON, OBJECT_TABLE},
    {"POST", SPEC_ROOT "/tables/rename", "renameTable", rename_object, JSON_CHANGE, OBJECT_TABLE},
    {"POST", SPEC_ROOT "/transactions/commit", "commitTransaction", commit_transaction, JSON_CHANGE,
     OBJECT_TABLE},

    {"POST", TABLE "/plan", "planTableScan", plan_scan, ROUTE_JSON, OBJECT_TABLE},
    {"GET", TABLE "/plan/{plan-id}", "fetchPlanningResult", fetch_plan, 0, OBJECT_TABLE},
    {"DELETE", TABLE "/plan/{plan-id}", "cancelPlanning", cancel_plan, 0, OBJECT_TABLE},
    {"POST", TABLE "/tasks", "fetchScanTasks", fetch_plan_task, ROUTE_JSON, OBJECT_TABLE},

    {"GET", NAMESPACE "/views", "listViews", list_objects, 0, OBJECT_VIEW},
    {"POST", NAMESPACE "/views", "createView", create_object, JSON_CHANGE, OBJECT_VIEW},
    {"POST", NAMESPACE "/register-view", "registerView", register_object, JSON_CHANGE, OBJECT_VIEW},
    {"GET", VIEW, "loadView", load_object, 0, OBJECT_VIEW},
    {"HEAD", VIEW, "viewExists", object_exists, 0, OBJECT_VIEW},
    {"POST", VIEW, "replaceView", commit_object, JSON_CHANGE, OBJECT_VIEW},
    {"DELETE", VIEW, "dropView", drop_object, ROUTE_CHANGE, OBJECT_VIEW},
    {"POST", SPEC_ROOT "/views/rename", "renameView", rename_object, JSON_CHANGE, OBJECT_VIEW},

    {"GET", NAMESPACE "/functions", "listFunctions", list_objects, 0, OBJECT_FUNCTION},
    {"GET", NAMESPACE "/functions/{function}", "loadFunction", load_object, 0, OBJECT_FUNCTION},
    {"PUT", OWN_NAMESPACE "/functions/{function}", "putFunction", put_function, JSON_CHANGE,
     OBJECT_FUNCTION},
    {"DELETE", OWN_NAMESPACE "/functions/{function}", "dropFunction", drop_object, ROUTE_CHANGE,
     OBJECT_FUNCTION},

    {"POST", OWN_TABLE "/snapshots", "createSnapshot", create_snapshot, JSON_CHANGE, OBJECT_TABLE},
    {"POST", OWN_TABLE "/files", "uploadFile", upload_file,
     ROUTE_UPLOAD | ROUTE_CHANGE | TAKES_BRANCH, OBJECT_TABLE},
    {"POST", OWN_TABLE "/rollback", "rollbackTable", roll_back_table, JSON_CHANGE, OBJECT_TABLE},
    {"GET", OWN_TABLE "/snapshots", "listSnapshots", list_snapshots, TAKES_PAGE | TAKES_SNAPSHOT,
     OBJECT_TABLE},
    {"GET", OWN_TABLE "/snapshots/{snapshot-id}", "loadSnapshot", load_snapshot, 0, OBJECT_TABLE},
    {"GET", OWN_TABLE "/schemas", "listSchemas", list_schemas, TAKES_PAGE, OBJECT_TABLE},
    {"GET", OWN_TABLE "/files", "listFiles", list_files, CONTENTS, OBJECT_TABLE},
    {"GET", OWN_TABLE "/partitions", "listPartitions", list_partitions, CONTENTS, OBJECT_TABLE},

    {"GET", "/healthz", "getHealth", get_health, 0, 0},
    {"GET", "/readyz", "getReadiness", get_readiness, 0, 0},
    {"GET", "/metrics", "getMetrics", get_metrics, 0, 0},
    {"GET", "/openapi.yaml", "getOpenApi", get_openapi, 0, 0},
};

const size_t api_route_count = COUNT_OF(api_routes);

void api_write_routes(buffer *out)
{
    for (size_t i = 0; i < api_route_count; i++)
        buffer_printf(out, "%s %s %s\n", api_routes[i].method, api_routes[i].pattern,
                      api_routes[i].operation);
}
