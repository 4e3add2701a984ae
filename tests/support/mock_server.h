#pragma once

#include "growler/base/text.h"

/* What a mock server does with one request. */
typedef struct {
    enum {
        MOCK_REPLY,
        MOCK_HANG_UP, /* reads the request and closes the connection */
        MOCK_STALL,   /* reads the request and says nothing */
        MOCK_DRIP,    /* sends a byte at a time of a long body */
        MOCK_CUT,     /* closes the connection in the middle of `body` */
    } action;
    int status;
    const char *headers; /* each ends in CRLF */
    const char *body;
    const char *echo; /* names a header of the first request, to send back */
} mock_step;

typedef struct {
    const char *head; /* the request line and the headers */
    slice body;
} mock_request;

/* An HTTP server on loopback that follows a script, and then repeats the last step. */
typedef struct mock_server mock_server;

/* The server ends with the arena. */
mock_server *mock_start(arena *memory, const mock_step *steps, size_t count);
#define MOCK(memory, ...)                                                                          \
    mock_start(memory, (mock_step[]){__VA_ARGS__}, COUNT_OF(((mock_step[]){__VA_ARGS__})))

const char *mock_url(const mock_server *server);
size_t mock_connection_count(mock_server *server);
size_t mock_request_count(mock_server *server);
mock_request mock_request_at(mock_server *server, size_t index);

/* A URL whose port is held for the arena's life, and refuses connections. */
const char *mock_refusing_url(arena *memory);
