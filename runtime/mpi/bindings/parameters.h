/* parameters.h: the parameters that the rows of calls.def name, and the macros with which a binding expands a row.
 *
 * PARAMETER_name is: its type in C, its kind, and the field of struct mpi_call that takes it. The kinds are:
 *   UNREAD     only passed on
 *   TEXT       likewise; Fortran adds its length
 *   PATH       a text that is read
 *   NUMBER     a value
 *   AMOUNT     a value that is not part of the key
 *   BUFFER     the call's first buffer, which decides its name in mpi_f08
 *   ADDRESS    another buffer
 *   COMM       a communicator
 *   COUNT, COUNTS, DATATYPE, DATATYPES   the parts of a struct mpi_side
 *   POINTER    read later, through arguments.h
 *   HANDLE     passed by value in C, and read like a pointer
 *   REQUEST, REQUEST_HANDLE   a list of one
 *   STATUS, STATUSES   which we may replace if the program ignores them
 * COUNT_TYPE and DISPLACEMENT_TYPE are wider in a large-count form. */
#ifndef RUNTIME_MPI_BINDINGS_PARAMETERS_H
#define RUNTIME_MPI_BINDINGS_PARAMETERS_H

#define PARAMETER_sendbuf void *, BUFFER, sendbuf
#define PARAMETER_buf void *, BUFFER, recvbuf
#define PARAMETER_recvbuf void *, ADDRESS, recvbuf
#define PARAMETER_sendcount COUNT_TYPE, COUNT, send
#define PARAMETER_recvcount COUNT_TYPE, COUNT, receive
#define PARAMETER_partition_size MPI_Count, COUNT, send
#define PARAMETER_sendcounts const COUNT_TYPE *, COUNTS, send
#define PARAMETER_recvcounts const COUNT_TYPE *, COUNTS, receive
#define PARAMETER_sendtype MPI_Datatype, DATATYPE, send
#define PARAMETER_recvtype MPI_Datatype, DATATYPE, receive
#define PARAMETER_sendtypes const MPI_Datatype *, DATATYPES, send
#define PARAMETER_recvtypes const MPI_Datatype *, DATATYPES, receive
#define PARAMETER_dest int, NUMBER, send.peer
#define PARAMETER_source int, NUMBER, receive.peer
#define PARAMETER_sendtag int, NUMBER, send.tag
#define PARAMETER_recvtag int, NUMBER, receive.tag
#define PARAMETER_root int, NUMBER, root
#define PARAMETER_partitions int, NUMBER, partitions
#define PARAMETER_target_disp MPI_Aint, AMOUNT, displacement
#define PARAMETER_comm MPI_Comm, COMM, comm
#define PARAMETER_newcomm MPI_Comm *, POINTER, newcomm
#define PARAMETER_count int, AMOUNT, request_count
#define PARAMETER_request MPI_Request *, REQUEST, requests
#define PARAMETER_requests MPI_Request *, POINTER, requests
#define PARAMETER_pending MPI_Request, REQUEST_HANDLE, requests
#define PARAMETER_win MPI_Win, HANDLE, win
#define PARAMETER_win_out MPI_Win *, POINTER, win
#define PARAMETER_file MPI_File, HANDLE, file
#define PARAMETER_file_out MPI_File *, POINTER, file
#define PARAMETER_group MPI_Group, HANDLE, group
#define PARAMETER_session session_handle *, POINTER, session
#define PARAMETER_message MPI_Message *, POINTER, message
#define PARAMETER_flag int *, POINTER, flag
#define PARAMETER_indices int *, POINTER, indices
#define PARAMETER_outcount int *, POINTER, outcount
#define PARAMETER_status MPI_Status *, STATUS, statuses
#define PARAMETER_statuses MPI_Status *, STATUSES, statuses

#define PARAMETER_argument_lists char ***, TEXT,
#define PARAMETER_arguments char **, TEXT,
#define PARAMETER_name const char *, TEXT,
#define PARAMETER_path const char *, PATH, path
#define PARAMETER_name_out char *, TEXT,
#define PARAMETER_names char **, TEXT,
#define PARAMETER_service const char *, TEXT,

#define PARAMETER_baseptr void *, UNREAD,
#define PARAMETER_color int, UNREAD,
#define PARAMETER_compare const void *, UNREAD,
#define PARAMETER_degrees const int *, UNREAD,
#define PARAMETER_descriptor int, UNREAD,
#define PARAMETER_destinations const int *, UNREAD,
#define PARAMETER_destweights const int *, UNREAD,
#define PARAMETER_dims const int *, UNREAD,
#define PARAMETER_disp_unit DISPLACEMENT_TYPE, UNREAD,
#define PARAMETER_errcodes int *, UNREAD,
#define PARAMETER_errhandler MPI_Errhandler, UNREAD,
#define PARAMETER_errorcode int, UNREAD,
#define PARAMETER_handle MPI_Request, UNREAD,
#define PARAMETER_high int, UNREAD,
#define PARAMETER_info MPI_Info, UNREAD,
#define PARAMETER_infos const MPI_Info *, UNREAD,
#define PARAMETER_key int, UNREAD,
#define PARAMETER_last_partition int, UNREAD,
#define PARAMETER_leader int, UNREAD,
#define PARAMETER_length int, UNREAD,
#define PARAMETER_lock_type int, UNREAD,
#define PARAMETER_maxprocs const int *, UNREAD,
#define PARAMETER_mode int, UNREAD,
#define PARAMETER_number int *, UNREAD,
#define PARAMETER_offset MPI_Offset, UNREAD,
#define PARAMETER_offset_out MPI_Offset *, UNREAD,
#define PARAMETER_op MPI_Op, UNREAD,
#define PARAMETER_other_comm MPI_Comm, UNREAD,
#define PARAMETER_outdegree int, UNREAD,
#define PARAMETER_partition int, UNREAD,
#define PARAMETER_partition_list int *, UNREAD,
#define PARAMETER_periods const int *, UNREAD,
#define PARAMETER_rbytes const MPI_Aint *, UNREAD,
#define PARAMETER_rdispls const DISPLACEMENT_TYPE *, UNREAD,
#define PARAMETER_remote_group MPI_Group, UNREAD,
#define PARAMETER_remote_leader int, UNREAD,
#define PARAMETER_reorder int, UNREAD,
#define PARAMETER_result_count COUNT_TYPE, UNREAD,
#define PARAMETER_result_type MPI_Datatype, UNREAD,
#define PARAMETER_sbytes const MPI_Aint *, UNREAD,
#define PARAMETER_sdispls const DISPLACEMENT_TYPE *, UNREAD,
#define PARAMETER_size MPI_Aint, UNREAD,
#define PARAMETER_size_out COUNT_TYPE *, UNREAD,
#define PARAMETER_sources const int *, UNREAD,
#define PARAMETER_weights const int *, UNREAD,
#define PARAMETER_other_session session_handle, UNREAD,

#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b
#define QUOTE(word) QUOTE_EXPANDED(word)
#define QUOTE_EXPANDED(word) #word
#define APPLY(macro, ...) macro(__VA_ARGS__)

/* Expands `macro(name, type, kind, field)` for each parameter, with `between()` between them. */
#define FOR_EACH(macro, between, ...) PASTE(EACH_, LENGTH(__VA_ARGS__))(macro, between, __VA_ARGS__)
#define COMMA() ,
#define NOTHING()

#define LENGTH(...) FOURTEENTH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n
#define EACH_1(macro, between, name) APPLY(macro, name, PARAMETER_##name)
#define EACH_2(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_1(macro, between, __VA_ARGS__)
#define EACH_3(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_2(macro, between, __VA_ARGS__)
#define EACH_4(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_3(macro, between, __VA_ARGS__)
#define EACH_5(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_4(macro, between, __VA_ARGS__)
#define EACH_6(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_5(macro, between, __VA_ARGS__)
#define EACH_7(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_6(macro, between, __VA_ARGS__)
#define EACH_8(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_7(macro, between, __VA_ARGS__)
#define EACH_9(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_8(macro, between, __VA_ARGS__)
#define EACH_10(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_9(macro, between, __VA_ARGS__)
#define EACH_11(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_10(macro, between, __VA_ARGS__)
#define EACH_12(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_11(macro, between, __VA_ARGS__)
#define EACH_13(macro, between, name, ...) EACH_1(macro, between, name) between() EACH_12(macro, between, __VA_ARGS__)

/* A glance at an argument folds it into the variable `call_key`, or else puts it into the variable `call`. That is all
 * that the short way (common/repeat.h) needs. The binding defines VALUE_OF, HANDLE_OF and ADDRESS_OF. */
#define GLANCE(name, type, kind, field) GLANCE_##kind(name, type, field)
#define FOLD(value) call_key = repeat_key(call_key, (uint64_t)(value));
#define GLANCE_UNREAD(name, type, field)
#define GLANCE_TEXT GLANCE_UNREAD
#define GLANCE_NUMBER(name, type, field) FOLD(VALUE_OF(name, type))
#define GLANCE_COUNT GLANCE_NUMBER
#define GLANCE_COMM(name, type, field) FOLD((uintptr_t)HANDLE_OF(name))
#define GLANCE_DATATYPE GLANCE_COMM
#define GLANCE_HANDLE GLANCE_COMM
#define GLANCE_ADDRESS(name, type, field) FOLD((call.field = ADDRESS_OF(name)) == MPI_IN_PLACE)
#define GLANCE_BUFFER GLANCE_ADDRESS
#define GLANCE_COUNTS(name, type, field) has_key = false;
#define GLANCE_DATATYPES GLANCE_COUNTS
#define GLANCE_PATH GLANCE_COUNTS
#define GLANCE_REQUEST_HANDLE GLANCE_COUNTS
#define GLANCE_AMOUNT(name, type, field) call.field = VALUE_OF(name, type);
#define GLANCE_POINTER(name, type, field) call.field = name;
#define GLANCE_REQUEST(name, type, field) \
	call.field = name;                \
	call.request_count = 1;
#define GLANCE_STATUS(name, type, field) \
	call.field = name;               \
	call.status_list = false;
#define GLANCE_STATUSES(name, type, field) \
	call.field = name;                 \
	call.status_list = true;

/* The long way takes the rest into `call`. The binding defines the kinds that are not here. */
#define TAKE(name, type, kind, field) TAKE_##kind(name, type, field)
#define TAKE_NUMBER GLANCE_AMOUNT
#define TAKE_COUNT(name, type, field) TAKE_NUMBER(name, type, field.count) call.field.counts = NULL;
#define TAKE_COUNTS(name, type, field) \
	call.field.count = 0;          \
	call.field.counts = name;
#define TAKE_DATATYPES(name, type, field) \
	call.field.datatypes = name;      \
	call.field.datatype_for_each = true;
#define TAKE_REQUEST_HANDLE(name, type, field) TAKE_HANDLE(name, type, field) call.request_count = 1;
#define TAKE_UNREAD(name, type, field)
#define TAKE_TEXT TAKE_UNREAD
#define TAKE_ADDRESS TAKE_UNREAD
#define TAKE_BUFFER TAKE_UNREAD
#define TAKE_AMOUNT TAKE_UNREAD
#define TAKE_POINTER TAKE_UNREAD
#define TAKE_REQUEST TAKE_UNREAD
#define TAKE_STATUS TAKE_UNREAD
#define TAKE_STATUSES TAKE_UNREAD

/* IF(IS_X, kind, then, otherwise), for a kind with a macro IS_X_kind below. */
#define IF(test, kind, then, otherwise) CHOOSE(test##_##kind, then, otherwise, )
#define CHOOSE(...) THIRD(__VA_ARGS__)
#define THIRD(a, b, c, ...) c
#define IS_STATUS_STATUS ,
#define IS_STATUS_STATUSES ,
#define IS_TEXT_TEXT ,
#define IS_TEXT_PATH ,
#define IS_BUFFER_BUFFER ,

/* A behaviour's kind in repeat_kinds.h, or `never`. */
#define REPEAT_OF(behaviour) CHOOSE(, REPEAT_OF_##behaviour, never, )

#define NAME(name, type, kind, field) name
#define PASS(name, type, kind, field) IF(IS_STATUS, kind, call.statuses, name)

#endif
