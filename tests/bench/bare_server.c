/*
 * The limit of a load: libmicrohttpd, threaded as in growler, answering every request alike.
 *
 *   bare_server PORT BODY_FILE [HEADER VALUE]...
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static enum MHD_Result answer(void *reply, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **seen)
{
    (void)path, (void)method, (void)version, (void)upload, (void)upload_size;
    /* A reply on the first call would close the connection. */
    if (!*seen) {
        *seen = reply;
        return MHD_YES;
    }
    return MHD_queue_response(connection, MHD_HTTP_OK, reply);
}

/* From a buffer, which leaves in one system call with its headers. All connections share it. */
static struct MHD_Response *reply_from_file(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0)
        err(1, "%s", path);
    char *body = malloc((size_t)file.st_size);
    if (!body || read(descriptor, body, (size_t)file.st_size) != file.st_size)
        err(1, "%s", path);
    close(descriptor);
    return MHD_create_response_from_buffer((size_t)file.st_size, body, MHD_RESPMEM_MUST_FREE);
}

int main(int count, char **arguments)
{
    if (count < 3 || count % 2 == 0)
        errx(2, "usage: bare_server PORT BODY_FILE [HEADER VALUE]...");
    struct MHD_Response *reply = reply_from_file(arguments[2]);
    for (int at = 3; at < count; at += 2)
        if (MHD_add_response_header(reply, arguments[at], arguments[at + 1]) != MHD_YES)
            errx(1, "The header %s is invalid", arguments[at]);

    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(arguments[1], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC;
    if (!MHD_start_daemon(flags, 0, NULL, NULL, answer, reply, MHD_OPTION_SOCK_ADDR, &address,
                          MHD_OPTION_END))
        errx(1, "Cannot listen on port %s", arguments[1]);
    pause();
}
