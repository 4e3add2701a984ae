#pragma once

#include "growler/auth/auth.h"
#include "growler/http/http.h"

/*
 * Gives the reply its request id, counts it, and writes its one line to the log. `who` and
 * `reason` may be NULL.
 */
void report_request(const http_request *request, http_response *response, const caller *who,
                    const error *reason);
