#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* Whether a cloud's virtual machines get their metadata, and so their keys, from this address. */
bool address_is_instance_metadata(const struct sockaddr *address);
