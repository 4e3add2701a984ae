#include <gnutls/gnutls.h>
#include <gnutls/x509.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "listener.h"

/* The path of a file that ends with the test's process. */
static const char *file_of(gnutls_datum_t pem)
{
    int descriptor = memfd_create("pem", 0);
    ck_assert_int_eq(write(descriptor, pem.data, pem.size), pem.size);
    gnutls_free(pem.data);
    return text_format(memory, "/proc/self/fd/%d", descriptor);
}

static http_options tls_options(void)
{
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t certificate;
    gnutls_x509_privkey_init(&key);
    gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, 256, 0);
    gnutls_x509_crt_init(&certificate);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, "\1", 1);
    gnutls_x509_crt_set_dn(certificate, "CN=localhost", NULL);
    gnutls_x509_crt_set_activation_time(certificate, 0);
    gnutls_x509_crt_set_expiration_time(certificate, -1);
    gnutls_x509_crt_set_key(certificate, key);
    ck_assert_int_eq(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0), 0);

    http_options options = listener_options();
    gnutls_datum_t pem;
    ck_assert_int_eq(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &pem), 0);
    options.tls_certificate_file = file_of(pem);
    ck_assert_int_eq(gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_PEM, &pem), 0);
    options.tls_key_file = file_of(pem);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    return options;
}

TEST(idle_and_dripping_handshakes_are_closed)
{
    http_options options = tls_options();
    options.idle_timeout_ms = 300;
    listener_start(options);
    int idle = client_connect();
    int dripping = client_connect();
    /* The head of a handshake record of 16,191 bytes. */
    ck_assert(client_send(dripping, "\x16\x03\x01\x3f\x3f"));
    int drops = 0;
    for (; poll(&(struct pollfd){.fd = dripping, .events = POLLIN}, 1, 20) == 0; drops++)
        client_send(dripping, "x");
    ck_assert_int_lt(drops, 0x3f3f);
    ck_assert_int_eq(client_read(dripping).status, 0);
    ck_assert_int_eq(client_read(idle).status, 0);
}

TEST(a_handshake_that_never_ends_does_not_hold_up_stopping)
{
    listener_start(tls_options());
    int client = client_connect();
    ck_assert(client_send(client, "\x16\x03\x01\x3f\x3f"));
    ck_assert_int_eq(client_ask(client_connect(), "GET /cached", "").status, 0);
    listener_stop();
    ck_assert_int_eq(client_read(client).status, 0);
}

TEST(the_key_must_come_with_its_certificate)
{
    http_options options = tls_options();
    http_server *server;
    options.tls_key_file = tls_options().tls_key_file;
    ASSERT_FAILS(http_start(&options, memory, &server, err), ERROR_INVALID, "does not match");
    options.tls_key_file = NULL;
    ASSERT_FAILS(http_start(&options, memory, &server, err), ERROR_INVALID, "both");
}
