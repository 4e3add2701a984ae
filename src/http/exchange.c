#include "exchange.h"

#include <poll.h>
#include <strings.h>
#include <sys/param.h>

#include "growler/base/clock.h"
#include "growler/base/log.h"
#include "headers.h"

enum {
    /* Beyond the idle timeout, a body or a reply earns a millisecond for each of these: 4 kB/s. */
    SLOWEST_BYTES_PER_MS = 4,
    /* So much of a refused body is read and dropped, to keep the connection. */
    MAX_DISCARDED_SIZE = 1024 * 1024,
    /* So much room is made for a body without asking who sends it. */
    MAX_UNADMITTED_SIZE = 1024 * 1024,
    LARGEST_JOINED_SIZE = 32 * 1024,
    LONGEST_LINGER_MS = 10000,
    LINGER_SILENCE_MS = 1000,
};

/* A target may be a whole URL, as it is sent to a proxy. */
static const char *skip_authority(const char *target, const char *scheme)
{
    if (strncasecmp(target, scheme, strlen(scheme)) != 0)
        return target;
    const char *authority = target + strlen(scheme);
    return authority + strcspn(authority, "/?");
}

/* Only here is the target seen whole, before the library takes it apart. */
void *exchange_begin(void *server, const char *target, struct MHD_Connection *connection)
{
    http_server *owner = server;
    watched_socket *socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    int64_t now_us = clock_steady_us();
    if (!socket || !target ||
        !watch_allow_until(socket, now_us / 1000 + owner->options.idle_timeout_ms))
        return NULL;

    arena *memory = arena_new();
    char *path = text_copy(memory, skip_authority(target, owner->scheme));
    char *query = strchr(path, '?');
    if (query)
        *query++ = '\0';

    http_exchange *self = ARENA_NEW(memory, http_exchange);
    self->request = (http_request){.memory = memory,
                                   .path = path,
                                   .query = query ? query : "",
                                   .body = SLICE(""),
                                   .upload = -1,
                                   .began_us = now_us,
                                   .exchange = self};
    self->server = owner;
    self->connection = connection;
    self->socket = socket;
    self->body = (body_reader){
        .options = &owner->options, .budgets = owner->budgets, .request = &self->request};
    return self;
}

static void set_refusal(http_exchange *self, const error *reason)
{
    self->refusal = arena_copy(self->request.memory, reason, 1, sizeof *reason);
}

static http_response make_response(http_exchange *self)
{
    const http_options *options = &self->server->options;
    arena *memory = self->request.memory;
    http_response response = {0};
    if (self->refusal)
        options->refuse(options->context, &self->request, self->refusal, &response);
    else
        options->handle(options->context, &self->request, &response);
    if (self->match.allowed)
        ARRAY_PUSH(memory, response.headers, (http_field){"Allow", self->match.allowed});
    return response;
}

static size_t content_size(const http_response *response)
{
    return response->before.size + response->body.size + response->after.size;
}

static void add_header(struct MHD_Response *reply, const char *name, const char *value)
{
    if (MHD_add_response_header(reply, name, value) != MHD_YES)
        log_write(LOG_WARN, "A reply goes without its %s header, whose value is invalid", name);
}

/* The library sends one buffer together with the headers, but pieces in a packet of their own. */
static struct MHD_Response *reply_of(const http_response *response, arena *memory)
{
    const struct MHD_IoVec pieces[] = {{response->before.data, response->before.size},
                                       {response->body.data, response->body.size},
                                       {response->after.data, response->after.size}};
    slice whole = response->body;
    if (whole.size < content_size(response)) {
        if (content_size(response) > LARGEST_JOINED_SIZE)
            return MHD_create_response_from_iovec(pieces, COUNT_OF(pieces), NULL, NULL);
        buffer joined = buffer_new(memory);
        buffer_reserve(&joined, content_size(response));
        for (size_t i = 0; i < COUNT_OF(pieces); i++)
            buffer_append(&joined, (slice){pieces[i].iov_base, pieces[i].iov_len});
        whole = buffer_slice(&joined);
    }
    return MHD_create_response_from_buffer(whole.size, (void *)whole.data, MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result respond(http_exchange *self)
{
    if (!watch_allow_until(self->socket, INT64_MAX))
        return MHD_NO;
    http_response response = make_response(self);
    watch_allow_until(self->socket, clock_steady_ms() + self->server->options.idle_timeout_ms +
                                        (int64_t)(content_size(&response) / SLOWEST_BYTES_PER_MS));

    struct MHD_Response *reply = reply_of(&response, self->request.memory);
    if (!reply)
        return MHD_NO;
    if (response.content_type)
        add_header(reply, "Content-Type", response.content_type);
    ARRAY_EACH (header, response.headers)
        add_header(reply, header->name, header->value);
    if (self->server->is_stopping)
        add_header(reply, "Connection", "close");
    enum MHD_Result result = MHD_queue_response(self->connection, (unsigned)response.status, reply);
    MHD_destroy_response(reply);
    return result;
}

/*
 * The library takes no reply in the middle of a body, and a body need never end. So the refusal is
 * written to the socket, whose buffer has room for it, and the connection is then given up.
 */
static enum MHD_Result refuse_in_mid_body(http_exchange *self)
{
    http_response response = make_response(self);
    buffer reply = buffer_new(self->request.memory);
    buffer_printf(&reply, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %zu\r\n",
                  response.status, MHD_get_reason_phrase_for((unsigned)response.status),
                  content_size(&response));
    if (response.content_type)
        buffer_printf(&reply, "Content-Type: %s\r\n", response.content_type);
    ARRAY_EACH (header, response.headers)
        if (!strpbrk(header->value, "\r\n"))
            buffer_printf(&reply, "%s: %s\r\n", header->name, header->value);
    buffer_text(&reply, "\r\n");
    if (!text_equal(self->request.method, "HEAD")) {
        buffer_append(&reply, response.before);
        buffer_append(&reply, response.body);
        buffer_append(&reply, response.after);
    }
    self->has_unread_body = connection_send(self->connection, buffer_slice(&reply));
    return MHD_NO;
}

static bool admit(http_exchange *self, const listener_headers *headers, int64_t declared,
                  error *err)
{
    const http_server *server = self->server;
    http_request *request = &self->request;
    if (server->options.refuse_foreign && server->listener.is_loopback)
        TRY(headers_check_local(headers, request->method, server->scheme, server->options.host,
                                request->memory, err));
    TRY(router_match(server->routes, request->method, request->path, request->memory, &self->match,
                     err));
    request->route = self->match.route;
    TRY(query_parse(request->query, request->memory, &self->query_parameters, err));
    TRY(declared == 0 || headers_check_encoding(headers, request->memory, err));
    if (server->options.admit && (declared < 0 || declared > MAX_UNADMITTED_SIZE))
        TRY(server->options.admit(server->options.context, request, err));
    return body_begin(&self->body, declared, err);
}

static enum MHD_Result take_headers(http_exchange *self, const char *method)
{
    self->headers_at = clock_steady_ms();
    self->request.method = text_copy(self->request.memory, method);
    listener_headers headers = headers_collect(self);

    error reason;
    int64_t declared = 0;
    bool is_framed = headers_check_framing(&headers, self->request.memory, &declared, &reason);
    if (is_framed && admit(self, &headers, declared, &reason))
        return MHD_YES;
    set_refusal(self, &reason);

    /* A reply at this point closes the connection, so it waits for a body that is small. */
    bool is_worth_reading = declared == 0 || (declared <= MAX_DISCARDED_SIZE && !headers.expect &&
                                              reason.kind != ERROR_TOO_LARGE);
    if (is_framed && is_worth_reading)
        return MHD_YES;
    self->has_unread_body = true;
    return respond(self);
}

static enum MHD_Result take_body(http_exchange *self, slice piece)
{
    self->received += piece.size;
    int64_t earned =
        self->headers_at + self->body.waited_ms + (int64_t)(self->received / SLOWEST_BYTES_PER_MS);
    int64_t now = clock_steady_ms();
    if (!watch_allow_until(self->socket, MIN(earned, now) + self->server->options.idle_timeout_ms))
        return MHD_NO;

    if (self->refusal)
        return self->received > MAX_DISCARDED_SIZE ? refuse_in_mid_body(self) : MHD_YES;
    error reason;
    if (body_append(&self->body, piece, &reason))
        return MHD_YES;
    set_refusal(self, &reason);
    return refuse_in_mid_body(self);
}

enum MHD_Result exchange_advance(void *server, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **exchange)
{
    (void)server, (void)connection, (void)path, (void)version;
    http_exchange *self = *exchange;
    if (!self)
        return MHD_NO;
    if (!self->request.method)
        return take_headers(self, method);
    if (*size == 0)
        return respond(self);
    slice piece = {data, *size};
    *size = 0;
    return take_body(self, piece);
}

/*
 * Closing a socket with bytes unread resets it, and a client that sends its whole body before it
 * reads would never see the refusal.
 */
static void linger(const http_server *server, watched_socket *socket,
                   struct MHD_Connection *connection)
{
    int descriptor = connection_descriptor(connection);
    int64_t deadline = clock_steady_ms() + LONGEST_LINGER_MS;
    watch_allow_until(socket, deadline);
    connection_end_output(connection);
    struct pollfd readable = {.fd = descriptor, .events = POLLIN};
    char dropped[16 * 1024];
    while (!server->is_stopping && clock_steady_ms() < deadline &&
           poll(&readable, 1, LINGER_SILENCE_MS) > 0 &&
           recv(descriptor, dropped, sizeof dropped, 0) > 0)
        continue;
}

void exchange_end(void *server, struct MHD_Connection *connection, void **exchange,
                  enum MHD_RequestTerminationCode reason)
{
    (void)reason;
    const http_server *owner = server;
    http_exchange *self = *exchange;
    if (!self)
        return;
    *exchange = NULL;
    watched_socket *socket = self->socket;
    bool has_unread_body = self->has_unread_body;
    body_end(&self->body);
    arena_release(self->request.memory);

    if (has_unread_body)
        linger(owner, socket, connection);
    watch_mark_idle(owner->sockets, socket);
}
