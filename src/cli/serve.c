#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "credentials.h"
#include "growler/api/api.h"
#include "growler/base/log.h"
#include "growler/console/console.h"
#include "settings.h"

#define DATABASE_SETTING "--database or GROWLER_DATABASE"

enum {
    DRAIN_MS = 25000,
    PROBE_TIMEOUT_MS = 3000
};

/* All that the server is made of, in the order in which it is set up. */
typedef struct {
    arena *memory;
    serve_settings settings;
    bool is_loopback;
    location database_file; /* SQLite's */

    auth_options auth;
    catalog_options catalog;
    api_options api;
    http_options listener;
} server_parts;

/* A relative path starts at the working directory, and may have dot segments. */
static const char *absolute_path(const char *path, const char *working_directory, arena *memory)
{
    buffer result = buffer_new(memory);
    char *rest;
    char *whole = text_format(memory, "%s/%s", *path == '/' ? "" : working_directory, path);
    for (char *segment = strtok_r(whole, "/", &rest); segment;
         segment = strtok_r(NULL, "/", &rest)) {
        if (text_equal(segment, ".."))
            buffer_truncate(&result,
                            result.size ? (size_t)(strrchr(result.data, '/') - result.data) : 0);
        else if (!text_equal(segment, "."))
            buffer_printf(&result, "/%s", segment);
    }
    return result.size ? result.data : "/";
}

static bool parse_place(const char *flag, const char *text, arena *memory, location *out,
                        error *err)
{
    if (*text == '~')
        return fail(err, ERROR_INVALID,
                    "%s: the shell did not expand the ~ in %s; give the whole path", flag, text);
    if (!strstr(text, ":/")) {
        char *working_directory = getcwd(NULL, 0);
        if (!working_directory)
            return fail(err, ERROR_INVALID, "%s: cannot find the working directory: %s", flag,
                        strerror(errno));
        arena_defer(memory, free, working_directory);
        text = text_format(memory, "file://%s", absolute_path(text, working_directory, memory));
    }
    return location_parse_folder(text, memory, out, err) ||
           fail_within(err, ERROR_INVALID, "%s", flag);
}

static bool resolve_locations(server_parts *parts, error *err)
{
    const serve_settings *settings = &parts->settings;
    warehouse *house = &parts->catalog.default_warehouse;
    TRY(parse_place("--warehouse or GROWLER_WAREHOUSE", settings->warehouse, parts->memory,
                    &house->root, err));
    ARRAY_EACH (text, settings->allowed_locations) {
        location root;
        TRY(parse_place("--allow-location or GROWLER_ALLOW_LOCATION", *text, parts->memory, &root,
                        err));
        ARRAY_PUSH(parts->memory, house->other_roots, root);
    }
    if (store_is_postgres_uri(settings->database))
        return true;
    /* A mistyped URI must not become the name of a file, nor be echoed with its password. */
    if (strstr(settings->database, ":/") || strchr(settings->database, '='))
        return fail(err, ERROR_INVALID,
                    DATABASE_SETTING
                    ": expected a URI that starts with postgresql:// or postgres://, or "
                    "the plain path of a SQLite file");
    return parse_place(DATABASE_SETTING, settings->database, parts->memory, &parts->database_file,
                       err);
}

static bool configure_access(server_parts *parts, error *err)
{
    const serve_settings *settings = &parts->settings;
    if (!http_host_is_loopback(settings->listen.host, &parts->is_loopback, err))
        return fail_within(err, ERROR_INVALID, "--listen or GROWLER_LISTEN");
    bool is_loopback = parts->is_loopback;
    TRY(credentials_for_callers(settings, parts->memory, &parts->auth, err));
    bool authenticates = parts->auth.admin_id || parts->auth.oidc;
    if (authenticates && settings->no_auth)
        return fail(err, ERROR_INVALID,
                    "--no-auth cannot go with --admin-credential or --oidc-issuer, which turn "
                    "authentication on");
    if (!is_loopback && !authenticates && !settings->no_auth)
        return fail(err, ERROR_INVALID,
                    "--listen: %s is beyond loopback, and without authentication anyone who "
                    "reaches it can change or drop any table. "
                    "Add --admin-credential ID:SECRET, or --no-auth to accept that",
                    settings->listen.host);
    if (!settings->tls_certificate != !settings->tls_key)
        return fail(err, ERROR_INVALID, "--tls-cert and --tls-key must be given together");

    parts->catalog.is_exposed = !is_loopback && !authenticates;
    parts->listener.refuse_foreign = is_loopback && !authenticates;
    parts->listener.tls_certificate_file = settings->tls_certificate;
    parts->listener.tls_key_file = settings->tls_key;
    return true;
}

static bool configure(server_parts *parts, error *err)
{
    serve_settings *settings = &parts->settings;
    warehouse *house = &parts->catalog.default_warehouse;
    parts->listener = (http_options){
        .host = settings->listen.host,
        .port = settings->listen.port,
        .max_body = (size_t)settings->max_body_size,
        .max_upload = (uint64_t)settings->max_upload_size,
        .spool_folder = variable_value("TMPDIR") ? variable_value("TMPDIR") : "/tmp",
        .max_connections = (unsigned)settings->max_connections,
        .idle_timeout_ms = settings->idle_timeout_ms,
    };
    settings->upkeep.workers = (size_t)settings->job_workers;
    TRY(configure_access(parts, err) && resolve_locations(parts, err) &&
        maintenance_check_options(&settings->upkeep, err));
    TRY(credentials_for_storage(settings, parts->memory, &parts->catalog, err));

    house->access = settings->storage_access;
    parts->catalog.event_retention_ms = settings->event_retention_ms;
    parts->catalog.drop_retention_ms = settings->drop_retention_ms;
    parts->catalog.cache_size = (size_t)settings->cache_size;
    parts->catalog.max_metadata_size = (size_t)settings->max_metadata_size;
    parts->catalog.commit_timeout_ms = settings->commit_timeout_ms;
    parts->catalog.idempotency_lifetime_ms = settings->idempotency_lifetime_ms;
    parts->catalog.scan_planning_mode = settings->scan_planning_mode;
    parts->catalog.plan_page_size = (size_t)settings->plan_page_size;
    parts->catalog.plan_lifetime_ms = settings->plan_lifetime_ms;
    parts->catalog.plan_async_after_ms = settings->plan_async_after_ms;
    parts->api = (api_options){
        .find_console_file = console_find_file,
        .scan_planning_mode = settings->scan_planning_mode,

        .idempotency_lifetime_ms = settings->idempotency_lifetime_ms,
    };
    return storage_open(&house->service, parts->memory, &house->files, err);
}

static bool open_database(server_parts *parts, error *err)
{
    const serve_settings *settings = &parts->settings;
    store_options options = {settings->database, (size_t)settings->database_connections,
                             settings->database_timeout_ms, !settings->no_prepared_statements};
    const char *path = parts->database_file.path;
    if (path) {
        location folder;
        options.database = path;
        TRY(location_parse(
            slice_text(parts->memory, (slice){path, (size_t)(strrchr(path, '/') - path) + 1}),
            parts->memory, &folder, err));
        if (!storage_probe(parts->catalog.default_warehouse.files, &folder, err))
            return fail_within(err, err->kind, "Cannot make the folder of the database");
    }
    return store_open(&options, parts->memory, &parts->catalog.database, err);
}

/* A bucket that is not there yet may be soon, and what does not need it can be served meanwhile. */
static bool probe_warehouse(const server_parts *parts, error *err)
{
    SCOPED_ARENA(scratch);
    const location *root = &parts->catalog.default_warehouse.root;
    storage_options impatient = parts->catalog.default_warehouse.service;
    impatient.timeout_ms =
        impatient.timeout_ms < PROBE_TIMEOUT_MS ? impatient.timeout_ms : PROBE_TIMEOUT_MS;
    storage *files;
    if (storage_open(&impatient, scratch, &files, err) && storage_probe(files, root, err))
        return true;
    if (root->kind == LOCATION_FILE)
        return fail_within(err, err->kind, "Cannot use the warehouse");
    log_write(LOG_WARN, "Tables cannot be read or written until this is put right: %s",
              err->message);
    return true;
}

static void announce(const server_parts *parts, int port)
{
    const char *host = parts->settings.listen.host;
    const char *url = text_format(parts->memory, strchr(host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
                                  parts->settings.tls_key ? "https" : "http", host, port);
    const char *file = parts->database_file.path;
    log_write(LOG_INFO, "database: %s%s; warehouse: %s", file ? "SQLite at " : "PostgreSQL",
              file ? file : "", parts->catalog.default_warehouse.root.text);
    if (auth_is_on(parts->api.gate) && !parts->settings.tls_key && !parts->is_loopback)
        log_write(
            LOG_WARN,
            "Secrets and tokens travel in clear, unless a proxy in front adds TLS. See --tls-cert");
    log_write(LOG_INFO, "listening on %s", url);
    if (auth_is_on(parts->api.gate))
        printf("\ngrowler is ready at %s, with authentication on.\ndocs/security.md goes on to a "
               "first login. Ctrl-C stops the server.\n\n",
               url);
    else
        printf("\ngrowler is ready. Next, from another terminal:\n\n"
               "  curl %s/v1/namespaces -d '{\"namespace\": [\"market\"]}'\n"
               "  curl %s/v1/namespaces\n\n"
               "or from Python:\n\n"
               "  from pyiceberg.catalog import load_catalog\n"
               "  catalog = load_catalog(\"growler\", uri=\"%s\")\n\n"
               "README.md goes on to a first table. Ctrl-C stops the server.\n\n",
               url, url, url);
    (void)fflush(stdout);
}

static bool run(server_parts *parts, error *err)
{
    TRY(open_database(parts, err) && probe_warehouse(parts, err));

    /* Every thread inherits the mask, so these signals reach only the wait below. */
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);

    http_server *server;
    parts->auth.database = parts->catalog.database;
    parts->api.gate = parts->catalog.gate = auth_open(&parts->auth, parts->memory);
    TRY(catalog_open(&parts->catalog, parts->memory, &parts->api.owner, err));
    TRY(maintenance_start(parts->api.owner, &parts->settings.upkeep, parts->memory,
                          &parts->api.upkeep, err));
    api_mount(&parts->api, parts->memory, &parts->listener);
    TRY(http_start(&parts->listener, parts->memory, &server, err));
    announce(parts, http_port(server));

    int received;
    sigwait(&stopping, &received);
    log_write(LOG_INFO, "stopping");
    catalog_drain(parts->api.owner);
    http_stop(server, DRAIN_MS);
    return true;
}

int command_serve(int count, char **arguments)
{
    SCOPED_ARENA(memory);
    server_parts *parts = ARENA_NEW(memory, server_parts);
    parts->memory = memory;
    error err;
    if (!settings_parse(count, arguments, memory, &parts->settings, &err) ||
        (!parts->settings.help && !configure(parts, &err))) {
        (void)fprintf(stderr, "growler serve: %s\nSee growler serve --help.\n", err.message);
        return EXIT_WRONG_USAGE;
    }
    if (parts->settings.help) {
        settings_print_help(stdout);
        return EXIT_DONE;
    }

    log_configure(parts->settings.log_level, parts->settings.log_format);
    (void)signal(SIGPIPE, SIG_IGN);
    if (run(parts, &err))
        return EXIT_DONE;
    log_write(LOG_ERROR, "%s", err.message);
    return EXIT_FAILED;
}
