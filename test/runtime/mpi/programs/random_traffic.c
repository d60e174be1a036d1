/* Seeded traffic of every kind, in which a message's length is its number. Each rank logs what it saw:
 *   S NUMBER DEST TAG SHOWN COMMUNICATOR   in the order of its send calls
 *   C SHOWN                     the round's requests are completed
 *   R NUMBER SHOWN              the number is read from the payload
 *   B COMMUNICATOR SHOWN        a barrier
 * usage: random_traffic SEED ROUNDS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMMS = 7, BATCH = 12, MOST = 4096, TAGS = 3 };

struct message {
	int number, source, dest, tag, comm;
};

static int rank, size, shown = 1;
static unsigned shared_seed, own_seed;
static FILE *log_file;
static MPI_Comm comms[COMMS];
static int out[BATCH][MOST], in[BATCH][MOST];

static int shared(int limit)
{
	return rand_r(&shared_seed) / 7 % limit;
}

static int own(int limit)
{
	return rand_r(&own_seed) / 7 % limit;
}

/* MPI_UNDEFINED if the communicator cannot address that world rank. */
static int rank_in(MPI_Comm comm, int world_rank)
{
	MPI_Group group, world;
	int inter, result;
	MPI_Comm_test_inter(comm, &inter);
	(inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
	MPI_Comm_group(MPI_COMM_WORLD, &world);
	MPI_Group_translate_ranks(world, 1, &world_rank, group, &result);
	MPI_Group_free(&group);
	MPI_Group_free(&world);
	return result;
}

static void make_communicators(void)
{
	MPI_Request request;
	MPI_Comm half;
	MPI_Group group;
	comms[0] = MPI_COMM_WORLD;
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[1]);
	MPI_Comm_idup(comms[1], &comms[2], &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
	int remote_leader = (size - 1) % 2 == rank % 2 ? size - 2 : size - 1;
	MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, remote_leader, 99, &comms[3]);
	MPI_Comm_free(&half);
	MPI_Comm_dup(comms[3], &comms[4]);
	MPI_Intercomm_merge(comms[3], rank % 2 == 0, &comms[5]);
	MPI_Comm_group(comms[1], &group);
	MPI_Comm_create_group(MPI_COMM_WORLD, group, 5, &comms[6]);
	MPI_Group_free(&group);
}

static void maybe_switch(void)
{
	if (own(shown ? 12 : 4) == 0) {
		shown = !shown;
		MPI_Pcontrol(shown);
	}
}

static void start_send(const struct message *message, MPI_Comm comm, int *data, MPI_Request *request)
{
	int dest = rank_in(comm, message->dest), style = own(3);
	data[0] = message->number;
	maybe_switch();
	if (style == 0) {
		MPI_Isend(data, message->number, MPI_INT, dest, message->tag, comm, request);
	} else if (style == 1) {
		MPI_Issend(data, message->number, MPI_INT, dest, message->tag, comm, request);
	} else {
		MPI_Send_init(data, message->number, MPI_INT, dest, message->tag, comm, request);
		MPI_Start(request);
	}
	fprintf(log_file, "S %d %d %d %d %d\n", message->number, message->dest, message->tag, shown, message->comm);
}

/* Returns whether the trace can show the posting. */
static int start_receive(int source, int tag, MPI_Comm comm, int *data, MPI_Request *request)
{
	MPI_Message matched;
	MPI_Datatype type;
	maybe_switch();
	switch (own(6)) {
	case 0:
		MPI_Recv(data, MOST, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
		*request = MPI_REQUEST_NULL;
		break;
	case 1:
		for (int found = 0; !found;)
			MPI_Improbe(source, tag, comm, &found, &matched, MPI_STATUS_IGNORE);
		MPI_Imrecv(data, MOST, MPI_INT, &matched, request);
		break;
	case 2:
		MPI_Recv_init(data, MOST, MPI_INT, source, tag, comm, request);
		MPI_Start(request);
		break;
	case 3:
		MPI_Type_contiguous(MOST, MPI_INT, &type);
		MPI_Type_commit(&type);
		MPI_Irecv(data, 1, type, source, tag, comm, request);
		MPI_Type_free(&type);
		break;
	default:
		MPI_Irecv(data, MOST, MPI_INT, source, tag, comm, request);
	}
	return shown;
}

static void complete(int count, MPI_Request *requests)
{
	MPI_Status statuses[2 * BATCH];
	MPI_Status *wanted = own(2) ? statuses : MPI_STATUSES_IGNORE;
	int done = 0, index = 0, indices[2 * BATCH];
	switch (own(8)) {
	case 0:
		MPI_Waitall(count, requests, wanted);
		break;
	case 1:
		while (!done)
			MPI_Testall(count, requests, &done, wanted);
		break;
	case 2:
		while (index != MPI_UNDEFINED)
			MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
		break;
	case 3:
		while (!done || index != MPI_UNDEFINED)
			MPI_Testany(count, requests, &index, &done, statuses);
		break;
	case 4:
		while (done != MPI_UNDEFINED)
			MPI_Waitsome(count, requests, &done, indices, wanted);
		break;
	case 5:
		while (done != MPI_UNDEFINED)
			MPI_Testsome(count, requests, &done, indices, wanted);
		break;
	case 6:
		for (int i = count - 1; i >= 0; i--)
			MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
		break;
	default:
		for (int i = count - 1; i >= 0; i--)
			for (done = 0; !done;)
				MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
	}
	for (int i = 0; i < count; i++)
		if (requests[i] != MPI_REQUEST_NULL)
			MPI_Request_free(&requests[i]);
}

/* Two communicators carry the same tags at once. Wildcards are the same throughout a round, so every receive is met. */
static void play_round(int round)
{
	struct message batch[BATCH];
	int first = shared(COMMS), pair[2] = {first, (first + 1 + shared(COMMS - 1)) % COMMS}, comm_of[BATCH];
	for (int i = 0; i < BATCH; i++) {
		struct message *message = &batch[i];
		message->comm = comm_of[i] = pair[shared(2)];
		message->number = round * BATCH + i + 1;
		message->tag = shared(TAGS);
		do {
			message->source = shared(size);
			message->dest = shared(size);
		} while ((comm_of[i] == 3 || comm_of[i] == 4) && message->source % 2 == message->dest % 2);
	}

	MPI_Request requests[2 * BATCH];
	int count = 0, any_source = own(2), any_tag = own(2), visible[BATCH], blocking[BATCH];
	for (int i = 0; i < BATCH; i++)
		if (batch[i].source == rank)
			start_send(&batch[i], comms[comm_of[i]], out[i], &requests[count++]);
	for (int i = BATCH - 1; i >= 0; i--)
		if (batch[i].dest == rank) {
			MPI_Comm comm = comms[comm_of[i]];
			visible[i] = start_receive(any_source ? MPI_ANY_SOURCE : rank_in(comm, batch[i].source),
			                           any_tag ? MPI_ANY_TAG : batch[i].tag, comm, in[i], &requests[count]);
			blocking[i] = requests[count++] == MPI_REQUEST_NULL;
		}
	maybe_switch();
	complete(count, requests);
	fprintf(log_file, "C %d\n", shown);
	for (int i = 0; i < BATCH; i++)
		if (batch[i].dest == rank)
			fprintf(log_file, "R %d %d\n", in[i][0], visible[i] && (blocking[i] || shown));
	MPI_Barrier(comms[first]);
	MPI_Barrier(MPI_COMM_WORLD);
	fprintf(log_file, "B %d %d\n", first, shown);
}

int main(int argc, char **argv)
{
	char name[32];
	int provided;
	shared_seed = (unsigned)strtol(argv[1], NULL, 10);
	MPI_Init_thread(&argc, &argv, shared_seed % 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	own_seed = shared_seed * 31 + (unsigned)rank;
	snprintf(name, sizeof name, "log.%d", rank);
	log_file = fopen(name, "w");
	make_communicators();
	for (int round = 0; round < strtol(argv[2], NULL, 10); round++)
		play_round(round);
	fclose(log_file);
	MPI_Finalize();
	return 0;
}
