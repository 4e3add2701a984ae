#include "mock_server.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "growler/base/clock.h"
#include "growler/base/thread.h"

typedef struct {
    mock_server *server;
    int descriptor;
    pthread_t thread;
} mock_connection;

struct mock_server {
    const mock_step *steps;
    size_t step_count;
    const char *url;
    int listener;
    pthread_t thread;
    pthread_mutex_t mutex; /* for all that follows */
    arena *memory;
    ARRAY_OF(mock_connection *) connections;
    ARRAY_OF(mock_request) requests;
};

static bool send_text(int descriptor, const char *text)
{
    return send(descriptor, text, strlen(text), MSG_NOSIGNAL) >= 0;
}

static bool read_request(int descriptor, arena *scratch, mock_request *request)
{
    buffer head = buffer_new(scratch);
    do {
        TRY(recv(descriptor, buffer_reserve(&head, 1), 1, 0) == 1);
        buffer_advance(&head, 1);
    } while (!text_ends_with(head.data, "\r\n\r\n"));
    if (strstr(head.data, "Expect: 100-continue"))
        TRY(send_text(descriptor, "HTTP/1.1 100 Continue\r\nInterim: yes\r\n\r\n"));

    const char *length = strstr(head.data, "Content-Length:");
    size_t size = length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    char *body = arena_alloc(scratch, size + 1, 1);
    TRY(size == 0 || recv(descriptor, body, size, MSG_WAITALL) == (ssize_t)size);
    *request = (mock_request){head.data, {body, size}};
    return true;
}

static mock_step record(mock_server *server, mock_request request, arena *scratch)
{
    SCOPED_LOCK(&server->mutex);
    mock_step step = server->steps[MIN(server->requests.count, server->step_count - 1)];
    arena_hold(server->memory, scratch);
    ARRAY_PUSH(server->memory, server->requests, request);
    return step;
}

static bool act(const mock_connection *self, mock_step step, mock_request request, arena *scratch)
{
    if (step.action == MOCK_HANG_UP || step.action == MOCK_STALL)
        return step.action == MOCK_STALL;
    if (step.action == MOCK_DRIP) {
        TRY(send_text(self->descriptor, "HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n"));
        while (send_text(self->descriptor, "x"))
            clock_sleep_ms(10);
        return false;
    }

    const char *body = step.body ? step.body : "";
    const char *headers = step.headers ? step.headers : "";
    buffer reply = buffer_new(scratch);
    buffer_printf(&reply, "HTTP/1.1 %d Mock\r\n%s", step.status, headers);
    if (!strstr(headers, "chunked"))
        buffer_printf(&reply, "Content-Length: %zu\r\n", strlen(body));
    const char *line = step.echo ? strstr(mock_request_at(self->server, 0).head, step.echo) : NULL;
    if (line)
        buffer_append(&reply, (slice){line, strcspn(line, "\n") + 1});
    buffer_printf(&reply, "\r\n%s", text_starts_with(request.head, "HEAD") ? "" : body);
    if (step.action == MOCK_CUT)
        buffer_truncate(&reply, reply.size - strlen(body) / 2);
    return send_text(self->descriptor, reply.data) && step.action != MOCK_CUT;
}

static void *serve_connection(void *argument)
{
    const mock_connection *self = argument;
    for (bool is_open = true; is_open;) {
        SCOPED_ARENA(scratch);
        mock_request request;
        is_open = read_request(self->descriptor, scratch, &request) &&
                  act(self, record(self->server, request, scratch), request, scratch);
    }
    shutdown(self->descriptor, SHUT_RDWR);
    return NULL;
}

static void *accept_connections(void *argument)
{
    mock_server *server = argument;
    for (int descriptor; (descriptor = accept(server->listener, NULL, NULL)) >= 0;) {
        SCOPED_LOCK(&server->mutex);
        mock_connection *connection = ARENA_NEW(server->memory, mock_connection);
        *connection = (mock_connection){.server = server, .descriptor = descriptor};
        ARRAY_PUSH(server->memory, server->connections, connection);
        pthread_create(&connection->thread, NULL, serve_connection, connection);
    }
    return NULL;
}

static void mock_stop(void *argument)
{
    mock_server *server = argument;
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    for (size_t i = 0; i < server->connections.count; i++) {
        const mock_connection *connection = server->connections.items[i];
        shutdown(connection->descriptor, SHUT_RDWR);
        pthread_join(connection->thread, NULL);
        close(connection->descriptor);
    }
}

static void close_socket(void *descriptor)
{
    close(*(int *)descriptor);
}

static const char *bind_free_port(arena *memory, int *descriptor)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(*descriptor, (struct sockaddr *)&address, size) != 0 ||
        getsockname(*descriptor, (struct sockaddr *)&address, &size) != 0)
        abort();
    arena_defer(memory, close_socket, descriptor);
    return text_format(memory, "http://127.0.0.1:%d", ntohs(address.sin_port));
}

mock_server *mock_start(arena *memory, const mock_step *steps, size_t count)
{
    mock_server *server = ARENA_NEW(memory, mock_server);
    server->steps = arena_copy(memory, steps, count, sizeof *steps);
    server->step_count = count;
    server->memory = arena_child(memory);
    server->url = bind_free_port(memory, &server->listener);
    pthread_mutex_init(&server->mutex, NULL);
    if (listen(server->listener, SOMAXCONN) != 0 ||
        pthread_create(&server->thread, NULL, accept_connections, server) != 0)
        abort();
    arena_defer(memory, mock_stop, server);
    return server;
}

const char *mock_url(const mock_server *server)
{
    return server->url;
}

size_t mock_connection_count(mock_server *server)
{
    SCOPED_LOCK(&server->mutex);
    return server->connections.count;
}

size_t mock_request_count(mock_server *server)
{
    SCOPED_LOCK(&server->mutex);
    return server->requests.count;
}

mock_request mock_request_at(mock_server *server, size_t index)
{
    SCOPED_LOCK(&server->mutex);
    return index < server->requests.count ? server->requests.items[index]
                                          : (mock_request){"", SLICE("")};
}

const char *mock_refusing_url(arena *memory)
{
    return bind_free_port(memory, ARENA_NEW(memory, int));
}
