/* server.h: answers the page's questions over HTTP.
 *
 * Other users of the machine can connect too, and so can any site in the user's browser. So the server listens on loopback
 * only, and refuses a request that lacks its token or names another host. No request names a file. */
#ifndef ANALYZER_VIEWER_SERVER_H
#define ANALYZER_VIEWER_SERVER_H

#include "analyzer/viewer/viewer.h"

struct http_server;

/* Listens on the port, or on a free one if that is 0, and blocks the signals that end it. Exits if it cannot. */
struct http_server *server_open(uint16_t port, struct viewer *viewer);

uint16_t server_port(const struct http_server *server);

/* The page's address, with the token. */
const char *server_address(const struct http_server *server);

/* Serves until SIGINT, SIGTERM or SIGHUP, and frees the server. */
void server_run(struct http_server *server);

#endif
