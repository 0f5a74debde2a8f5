/* Requests to another Porthole server. civetweb's client cannot be made to give up, which would hold up ph_stop. */
#ifndef HTTP_CLIENT_H
#define HTTP_CLIENT_H

#include "api/transport.h"

extern const api_transport http_transport;

/* Fills in the `url` and `port` of `out`, and appends the host. What follows the port is ignored, so that a URL can
 * be pasted from the browser. */
bool http_parse_url(const char *url, peer_address *out, buffer *host);

#endif
