/* Collective, one-sided and file calls on three ranks. Each rank logs, in order, what the trace must say of a call:
 *   NAME TYPE=VALUE... */
#include <mpi.h>
#include <stdio.h>

static int rank, in[64], out[64];
static const int counts[] = {1, 2, 3}, offsets[] = {0, 8, 16}, byte_offsets[] = {0, 64, 128};
static FILE *log_file;

static void expect(const char *name, int sent, int received, int root)
{
	fprintf(log_file, "MPI_%s 50100001=%d 50100002=%d%s\n", name, sent, received, root ? " 50100003=1" : "");
}

/* Makes a call in its blocking and its non-blocking form. */
#define BOTH(Name, name, sent, received, root, ...)      \
	do {                                             \
		MPI_Request request;                     \
		MPI_##Name(__VA_ARGS__);                 \
		expect(#Name, sent, received, root);     \
		MPI_I##name(__VA_ARGS__, &request);      \
		MPI_Wait(&request, MPI_STATUS_IGNORE);   \
		expect("I" #name, sent, received, root); \
	} while (0)

static void within_a_group(MPI_Comm all)
{
	int root = rank == 1, mine = counts[rank], same[] = {mine, mine, mine};
	MPI_Datatype none = MPI_DATATYPE_NULL, types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
	MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
	int own_size = rank == 0 ? 1 : 4 * rank;

	BOTH(Barrier, barrier, 0, 0, 0, all);
	BOTH(Bcast, bcast, root ? 8 : 0, root ? 0 : 8, root, out, 2, MPI_INT, 1, all);
	BOTH(Reduce, reduce, root ? 0 : 8, root ? 8 : 0, root, out, in, 2, MPI_INT, MPI_SUM, 1, all);
	BOTH(Allreduce, allreduce, 8, 8, 0, MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, all);
	BOTH(Scan, scan, 8, 8, 0, out, in, 2, MPI_INT, MPI_SUM, all);
	BOTH(Exscan, exscan, 8, 8, 0, out, in, 2, MPI_INT, MPI_SUM, all);
	BOTH(Reduce_scatter, reduce_scatter, 24, 4 * mine, 0, out, in, counts, MPI_INT, MPI_SUM, all);
	BOTH(Reduce_scatter_block, reduce_scatter_block, 24, 8, 0, out, in, 2, MPI_INT, MPI_SUM, all);
	BOTH(Gather, gather, 8, root ? 24 : 0, root, out, 2, MPI_INT, in, 2, root ? MPI_INT : none, 1, all);
	BOTH(Gatherv, gatherv, 4 * mine, root ? 24 : 0, root, root ? MPI_IN_PLACE : out, root ? 77 : mine,
	     root ? none : MPI_INT, in, root ? counts : (int *)8, offsets, MPI_INT, 1, all);
	BOTH(Scatter, scatter, root ? 24 : 0, 8, root, out, 2, root ? MPI_INT : none, in, 2, MPI_INT, 1, all);
	BOTH(Scatterv, scatterv, root ? 24 : 0, 4 * mine, root, out, root ? counts : (int *)8, offsets, MPI_INT,
	     root ? MPI_IN_PLACE : in, root ? 77 : mine, root ? none : MPI_INT, 1, all);
	BOTH(Allgather, allgather, 8, 24, 0, MPI_IN_PLACE, 77, none, in, 2, MPI_INT, all);
	BOTH(Allgatherv, allgatherv, 4 * mine, 24, 0, MPI_IN_PLACE, 77, none, in, counts, offsets, MPI_INT, all);
	BOTH(Alltoall, alltoall, 8, 24, 0, out, 2, MPI_INT, in, 2, MPI_INT, all);
	BOTH(Alltoallv, alltoallv, 24, 12 * mine, 0, out, counts, offsets, MPI_INT, in, same, offsets, MPI_INT, all);
	BOTH(Alltoallw, alltoallw, 33, 3 * mine * own_size, 0, out, counts, byte_offsets, types, in, same, byte_offsets,
	     own_types, all);
}

/* Rank 0 sends to the other two. */
static void among_neighbours(void)
{
	MPI_Comm star, ring;
	int leaves[] = {1, 2}, hub = 0, leaf = rank != 0, twos[] = {2, 2};
	MPI_Aint places[] = {0, 64};
	MPI_Datatype ints[] = {MPI_INT, MPI_INT};
	MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, leaf, &hub, counts, leaf ? 0 : 2, leaves, counts, MPI_INFO_NULL,
	                               0, &star);
	BOTH(Neighbor_allgather, neighbor_allgather, 8 * !leaf, 8 * leaf, 0, out, 2, MPI_INT, in, 2, MPI_INT, star);
	BOTH(Neighbor_alltoallv, neighbor_alltoallv, 16 * !leaf, 8 * leaf, 0, out, twos, offsets, MPI_INT, in, twos,
	     offsets, MPI_INT, star);
	MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
	BOTH(Neighbor_allgatherv, neighbor_allgatherv, 8, 16, 0, out, 2, MPI_INT, in, twos, offsets, MPI_INT, ring);
	BOTH(Neighbor_alltoall, neighbor_alltoall, 8, 16, 0, out, 2, MPI_INT, in, 2, MPI_INT, ring);
	BOTH(Neighbor_alltoallw, neighbor_alltoallw, 16, 16, 0, out, twos, places, ints, in, twos, places, ints, ring);
}

/* Ranks 1 and 2 face rank 0. */
static void between_groups(void)
{
	MPI_Comm side, bridge;
	int root = rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
	MPI_Comm_split(MPI_COMM_WORLD, rank != 0, 0, &side);
	MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 0, 0, &bridge);
	BOTH(Bcast, bcast, 8 * (rank == 1), 8 * (rank == 0), rank == 1, out, 2, MPI_INT, root, bridge);
	BOTH(Gather, gather, 8 * (rank == 0), 8 * (rank == 1), rank == 1, out, 2, MPI_INT, in, 2, MPI_INT, root,
	     bridge);
	BOTH(Allgather, allgather, 8, rank == 0 ? 16 : 8, 0, out, 2, MPI_INT, in, 2, MPI_INT, bridge);
}

#define ACCESS(Name, bytes, ...)                                                                                  \
	do {                                                                                                      \
		MPI_##Name(__VA_ARGS__);                                                                          \
		fprintf(log_file, "MPI_" #Name " 50001000=%d 50001001=%d 50001002=%ld 50001003=5\n", bytes, next, \
		        (long)out);                                                                               \
		MPI_Win_flush(next, window);                                                                      \
	} while (0)

static void one_sided(void)
{
	MPI_Win window;
	MPI_Request request;
	int *memory, next = (rank + 1) % 3;
	MPI_Win_allocate(256, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
	MPI_Win_lock_all(0, window);
	ACCESS(Put, 8, out, 2, MPI_INT, next, 5, 2, MPI_INT, window);
	ACCESS(Get, 12, out, 3, MPI_INT, next, 5, 3, MPI_INT, window);
	ACCESS(Accumulate, 4, out, 1, MPI_INT, next, 5, 1, MPI_INT, MPI_SUM, window);
	ACCESS(Get_accumulate, 8, out, 0, MPI_INT, in, 2, MPI_INT, next, 5, 2, MPI_INT, MPI_NO_OP, window);
	ACCESS(Fetch_and_op, 4, out, in, MPI_INT, next, 5, MPI_SUM, window);
	ACCESS(Rput, 8, out, 2, MPI_INT, next, 5, 2, MPI_INT, window, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Win_unlock_all(window);
	MPI_Win_free(&window);
}

#define TRANSFER(Name, bytes, ...)                                            \
	do {                                                                  \
		MPI_File_##Name(file, __VA_ARGS__);                           \
		fprintf(log_file, "MPI_File_" #Name " 50000110=%d\n", bytes); \
	} while (0)

static void files(void)
{
	MPI_File file;
	MPI_Request request;
	MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	TRANSFER(write_at_all, 8, 8 * rank, out, 2, MPI_INT, MPI_STATUS_IGNORE);
	TRANSFER(write_ordered, 4, out, 1, MPI_INT, MPI_STATUS_IGNORE);
	TRANSFER(iread_at, 12, 0, in, 3, MPI_INT, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	TRANSFER(read_all_begin, 4, in, 1, MPI_INT);
	MPI_File_read_all_end(file, in, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

int main(int argc, char **argv)
{
	char name[32];
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	snprintf(name, sizeof name, "log.%d", rank);
	log_file = fopen(name, "w");
	within_a_group(MPI_COMM_WORLD);
	among_neighbours();
	between_groups();
	one_sided();
	files();
	fclose(log_file);
	MPI_Finalize();
	return 0;
}
