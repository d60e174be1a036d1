#include "analyzer/viewer/http/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "analyzer/viewer/http/job.h"
#include "analyzer/viewer/http/question.h"

enum { TOKEN_BYTES = 16, PREFIX_LENGTH = 2 * TOKEN_BYTES + 2, MOST_JOBS = 8, IDLE_SECONDS = 60, POLL_MS = 1000 };

/* A request that has passed the guards. */
struct http_request {
	struct MHD_Connection *connection; /* NULL once the request is over */
	struct viewer_job job;
	enum question_kind kind;
	bool is_running;
	unsigned status; /* 0 until there is an answer */
};

struct http_server {
	int listener, signals;
	uint16_t port;
	char prefix[PREFIX_LENGTH + 1]; /* of every path: the token between slashes */
	char *address;
	struct viewer *viewer;
	GPtrArray *running; /* of requests, the oldest first */
};

/* Returns a descriptor that is ready when the server should end. A signal that is ignored, as under nohup, stays so. */
static int catch_signals(void)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
	sigset_t signals;
	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		struct sigaction action;
		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, endings[i]);
	}
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	signal(VIEWER_CANCEL, SIG_DFL);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

struct http_server *server_open(uint16_t port, struct viewer *viewer)
{
	struct http_server *server = g_new(struct http_server, 1);
	*server = (struct http_server){.signals = catch_signals(), .viewer = viewer, .running = g_ptr_array_new()};
	struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
	server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (server->listener < 0 ||
	    setsockopt(server->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
	    bind(server->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
	    listen(server->listener, SOMAXCONN) != 0 ||
	    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
		tool_exit(EXIT_FAILURE, "cannot listen on 127.0.0.1:%u: %s.%s", port, g_strerror(errno),
		          port ? " Without --port, a free one is taken." : "");
	server->port = ntohs(address.sin_port);

	uint64_t token[TOKEN_BYTES / sizeof(uint64_t)];
	if (getentropy(token, sizeof token) != 0)
		tool_exit(EXIT_FAILURE, "cannot get random numbers for the address: %s.", g_strerror(errno));
	g_snprintf(server->prefix, sizeof server->prefix, "/%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x/",
	           token[0], token[1]);
	server->address = g_strdup_printf("http://127.0.0.1:%u%s", server->port, server->prefix);
	return server;
}

uint16_t server_port(const struct http_server *server)
{
	return server->port;
}

const char *server_address(const struct http_server *server)
{
	return server->address;
}

/* Takes as long wherever the first wrong character is. */
static bool has_token(const struct http_server *server, const char *path)
{
	if (strnlen(path, PREFIX_LENGTH) < PREFIX_LENGTH)
		return false;
	volatile int difference = 0;
	for (size_t i = 0; i < PREFIX_LENGTH; i++)
		difference |= path[i] ^ server->prefix[i];
	return !difference;
}

/* Any port is allowed, since a tunnel may have another. */
static bool is_local_host(const char *host)
{
	return host && g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]+)?\\z", host,
	                                    G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static enum MHD_Result send_bytes(struct MHD_Connection *connection, unsigned status, const char *type,
                                  struct bytes *body)
{
	const char *const headers[][2] = {{"Content-Type", status == MHD_HTTP_OK ? type : "text/plain; charset=utf-8"},
	                                  {"Cache-Control", "no-store"},
	                                  {"X-Content-Type-Options", "nosniff"},
	                                  {"X-Frame-Options", "DENY"},
	                                  {"Referrer-Policy", "no-referrer"}};
	struct MHD_Response *response =
		MHD_create_response_from_buffer_with_free_callback(body->count, body->items, g_free);
	if (!response)
		g_error("out of memory");
	*body = (struct bytes){0};
	for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
		MHD_add_response_header(response, headers[i][0], headers[i][1]);
	enum MHD_Result result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *reason,
                              const char *detail)
{
	struct bytes body = {0};
	bytes_print(&trace_allocator, &body, "%s%s.\n", reason, detail);
	return send_bytes(connection, status, NULL, &body);
}

static bool is_waiting(const struct http_request *request)
{
	return request->is_running && !request->status;
}

static void resume(struct http_request *request, unsigned status)
{
	request->status = status;
	MHD_resume_connection(request->connection);
}

static void cancel(struct http_request *request)
{
	job_cancel(&request->job);
	resume(request, MHD_HTTP_CONFLICT);
}

static void make_room(struct http_server *server)
{
	for (guint i = server->running->len, waiting = 0; i--;)
		if (is_waiting(server->running->pdata[i]) && ++waiting >= MOST_JOBS)
			cancel(server->running->pdata[i]);
}

static const char *get_parameter(void *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

static enum MHD_Result start_job(struct http_server *server, struct http_request *request)
{
	struct page_question question = {.kind = request->kind};
	const char *wrong = question_parse(&question, server->viewer, get_parameter, request->connection);
	if (wrong)
		return refuse(request->connection, MHD_HTTP_BAD_REQUEST,
		              "This parameter is missing or out of range: ", wrong);
	make_room(server);
	viewer_prepare(server->viewer, &question);
	if (!job_start(&request->job, server->viewer, &question))
		return refuse(request->connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
		              "Cannot start a process to read the trace: ", g_strerror(errno));
	request->is_running = true;
	g_ptr_array_add(server->running, request);
	MHD_suspend_connection(request->connection);
	return MHD_YES;
}

static enum MHD_Result admit(const struct http_server *server, struct MHD_Connection *connection, const char *path,
                             const char *method, void **state)
{
	if (!has_token(server, path) ||
	    !is_local_host(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST)))
		return refuse(connection, MHD_HTTP_FORBIDDEN, "Use the whole address that was printed", "");
	if (!g_str_equal(method, MHD_HTTP_METHOD_GET))
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is answered", "");
	struct http_request request = {connection, .kind = question_find_kind(path + PREFIX_LENGTH)};
	if (request.kind == QUESTION_KINDS)
		return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page", "");
	*state = g_memdup2(&request, sizeof request);
	return MHD_YES;
}

/* Is called when the headers have come, when all of the request has, and when its connection is resumed. */
static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                              G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *body, size_t *body_size,
                              void **state)
{
	struct http_request *request = *state;
	if (!request)
		return admit(server, connection, path, method, state);
	if (*body_size)
		return MHD_NO;
	if (!request->status)
		return start_job(server, request);
	if (request->status == MHD_HTTP_CONFLICT)
		return refuse(connection, request->status, "Later requests have taken the place of this one", "");
	const char *type = request->kind == ASK_PAGE      ? "text/html; charset=utf-8"
	                   : request->kind == ASK_PICTURE ? "application/octet-stream"
	                                                  : "application/json";
	return send_bytes(connection, request->status, type, &request->job.answer);
}

static void free_if_done(struct http_request *request)
{
	if (request->connection || request->is_running)
		return;
	g_free(request->job.answer.items);
	g_free(request);
}

static void end_request(G_GNUC_UNUSED void *server, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                        G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
	struct http_request *request = g_steal_pointer(state);
	if (request) {
		request->connection = NULL;
		free_if_done(request);
	}
}

static void read_job(struct http_server *server, struct http_request *request)
{
	if (!job_read(&request->job))
		return;
	if (is_waiting(request))
		resume(request, request->job.has_failed ? MHD_HTTP_INTERNAL_SERVER_ERROR : MHD_HTTP_OK);
	request->is_running = false;
	g_ptr_array_remove(server->running, request);
	free_if_done(request);
}

/* Waits for the library's sockets, the jobs' answers, clients that hang up, and signals. False after a signal. */
static bool await_events(struct http_server *server, struct MHD_Daemon *daemon)
{
	guint count = server->running->len;
	struct pollfd *polls = g_new(struct pollfd, 2 * count + 2);
	for (guint i = 0; i < count; i++) {
		const struct http_request *request = server->running->pdata[i];
		polls[2 * i] = (struct pollfd){request->job.output, .events = POLLIN};
		polls[2 * i + 1] =
			(struct pollfd){is_waiting(request) ? MHD_get_connection_info(request->connection,
		                                                                      MHD_CONNECTION_INFO_CONNECTION_FD)
		                                                      ->connect_fd
		                                            : -1,
		                        .events = POLLRDHUP};
	}
	polls[2 * count] =
		(struct pollfd){MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN};
	polls[2 * count + 1] = (struct pollfd){server->signals, .events = POLLIN};
	MHD_UNSIGNED_LONG_LONG timeout;
	poll(polls, 2 * count + 2, MHD_get_timeout(daemon, &timeout) == MHD_YES ? (int)MIN(timeout, POLL_MS) : -1);

	for (guint i = count; i--;) {
		if (polls[2 * i + 1].revents)
			cancel(server->running->pdata[i]);
		if (polls[2 * i].revents)
			read_job(server, server->running->pdata[i]);
	}
	bool goes_on = !polls[2 * count + 1].revents;
	g_free(polls);
	return goes_on;
}

void server_run(struct http_server *server)
{
	struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle,
	                                             server, MHD_OPTION_LISTEN_SOCKET, server->listener,
	                                             MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
	                                             MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);
	if (!daemon || server->signals < 0)
		tool_exit(EXIT_FAILURE, "cannot start the server: %s.", g_strerror(errno));
	while (await_events(server, daemon))
		MHD_run(daemon);

	while (server->running->len) {
		struct http_request *request = server->running->pdata[0];
		kill(request->job.process, SIGKILL);
		read_job(server, request);
	}
	MHD_run(daemon);
	MHD_stop_daemon(daemon);
	close(server->signals);
	g_ptr_array_unref(server->running);
	g_free(server->address);
	g_free(server);
}
