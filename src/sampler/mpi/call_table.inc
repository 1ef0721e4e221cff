/* Every MPI function that is measured. The includer defines
 *
 *     CALL(name, fortran_name, argument_count, kind, rule, roles)
 *     LARGE(name, fortran_name, argument_count, kind, rule, roles)
 *
 * where LARGE is the function's MPI_Count form, name_c. `roles` has a letter for each argument;
 * call.h explains them. Functions that only read local state, such as MPI_Comm_rank, are left
 * out: they cost less than measuring them would. */

#define BOTH(...) CALL(__VA_ARGS__) LARGE(__VA_ARGS__)

#define SEND_MODE(Name, name)                                                                      \
    BOTH(Name, name, 6, POINT_TO_POINT, SEND, ".ntd.c")                                            \
    BOTH(I##name, i##name, 7, POINT_TO_POINT, SEND, ".ntd.cq")                                     \
    BOTH(Name##_init, name##_init, 7, POINT_TO_POINT, SEND, ".ntd.cp")

/* Blocking, non-blocking and persistent. FORMS is CALL where counts come in arrays: programs
 * probe for the large forms, and for those we could not stand in where the library lacks them. */
#define COLLECTIVE(FORMS, Name, name, count, rule, roles)                                          \
    FORMS(Name, name, count, COLLECTIVE, rule, roles)                                              \
    FORMS(I##name, i##name, NEXT(count), COLLECTIVE, rule, roles "q")                              \
    FORMS(Name##_init, name##_init, NEXT(NEXT(count)), COLLECTIVE, rule, roles ".p")

/* `start` stands for the arguments before the buffer. */
#define FILE_ACCESS(prefix, suffix, count, start, result)                                          \
    BOTH(File_##prefix##read##suffix, file_##prefix##read##suffix, count, FILE, RECEIVE,           \
         start ".N." result)                                                                       \
    BOTH(File_##prefix##write##suffix, file_##prefix##write##suffix, count, FILE, SEND,            \
         start ".nt.")

#define SPLIT_FILE_ACCESS(suffix, count, start)                                                    \
    BOTH(File_read##suffix##_begin, file_read##suffix##_begin, count, FILE, NONE, start ".N.")     \
    BOTH(File_write##suffix##_begin, file_write##suffix##_begin, count, FILE, SEND, start ".nt")   \
    CALL(File_read##suffix##_end, file_read##suffix##_end, 3, FILE, RECEIVE, "..u")                \
    CALL(File_write##suffix##_end, file_write##suffix##_end, 3, FILE, NONE, "...")

CALL(Init, init, 2, SETUP, INITIALIZE, "..")
CALL(Init_thread, init_thread, 4, SETUP, INITIALIZE, "....")
CALL(Finalize, finalize, 1, SETUP, FINALIZE, ".")
CALL(Abort, abort, 2, SETUP, ABORT, "..")

SEND_MODE(Send, send)
SEND_MODE(Bsend, bsend)
SEND_MODE(Rsend, rsend)
SEND_MODE(Ssend, ssend)
BOTH(Recv, recv, 7, POINT_TO_POINT, RECEIVE, ".N....u")
BOTH(Irecv, irecv, 7, POINT_TO_POINT, RECEIVE, ".N....q")
BOTH(Recv_init, recv_init, 7, POINT_TO_POINT, RECEIVE, ".N....p")
BOTH(Mrecv, mrecv, 5, POINT_TO_POINT, RECEIVE, ".N..u")
BOTH(Imrecv, imrecv, 5, POINT_TO_POINT, RECEIVE, ".N..q")
BOTH(Sendrecv, sendrecv, 12, POINT_TO_POINT, EXCHANGE, ".ntd..N...cu")
BOTH(Sendrecv_replace, sendrecv_replace, 9, POINT_TO_POINT, EXCHANGE, ".ntd...cu")
BOTH(Isendrecv, isendrecv, 12, POINT_TO_POINT, POSTED_EXCHANGE, ".ntd..NTs.c.")
BOTH(Isendrecv_replace, isendrecv_replace, 9, POINT_TO_POINT, POSTED_EXCHANGE, ".ntd.s.c.")
CALL(Start, start, 1, POINT_TO_POINT, START, "R")
CALL(Startall, startall, 2, POINT_TO_POINT, START, "nR")
CALL(Buffer_detach, buffer_detach, 2, POINT_TO_POINT, NONE, "..")

CALL(Wait, wait, 2, COMPLETION, COMPLETE, "Ru")
CALL(Waitall, waitall, 3, COMPLETION, COMPLETE, "nRu")
CALL(Waitany, waitany, 4, COMPLETION, COMPLETE, "nRiu")
CALL(Waitsome, waitsome, 5, COMPLETION, COMPLETE, "nRkiu")
CALL(Test, test, 3, COMPLETION, COMPLETE, "Rfu")
CALL(Testall, testall, 4, COMPLETION, COMPLETE, "nRfu")
CALL(Testany, testany, 5, COMPLETION, COMPLETE, "nRifu")
CALL(Testsome, testsome, 5, COMPLETION, COMPLETE, "nRkiu")
CALL(Request_get_status, request_get_status, 3, COMPLETION, NONE, "...")
CALL(Request_free, request_free, 1, COMPLETION, FREE_REQUEST, "h")
CALL(Cancel, cancel, 1, COMPLETION, NONE, ".")
CALL(Probe, probe, 4, COMPLETION, NONE, "....")
CALL(Iprobe, iprobe, 5, COMPLETION, NONE, ".....")
CALL(Mprobe, mprobe, 5, COMPLETION, NONE, ".....")
CALL(Improbe, improbe, 6, COMPLETION, NONE, "......")

COLLECTIVE(CALL, Barrier, barrier, 1, NONE, ".")
COLLECTIVE(BOTH, Bcast, bcast, 5, BROADCAST, ".ntrc")
COLLECTIVE(BOTH, Reduce, reduce, 7, REDUCE, "..nt.rc")
COLLECTIVE(BOTH, Allreduce, allreduce, 6, ALL_REDUCE, "..nt..")
COLLECTIVE(BOTH, Scan, scan, 6, ALL_REDUCE, "..nt..")
COLLECTIVE(BOTH, Exscan, exscan, 6, ALL_REDUCE, "..nt..")
COLLECTIVE(CALL, Reduce_scatter, reduce_scatter, 6, REDUCE_SCATTER, "..VT.c")
COLLECTIVE(BOTH, Reduce_scatter_block, reduce_scatter_block, 6, REDUCE_SCATTER, "..NT.c")
COLLECTIVE(BOTH, Gather, gather, 8, GATHER, "bnt.NTrc")
COLLECTIVE(CALL, Gatherv, gatherv, 9, GATHER, "bnt.V.Trc")
COLLECTIVE(BOTH, Scatter, scatter, 8, SCATTER, ".ntBNTrc")
COLLECTIVE(CALL, Scatterv, scatterv, 9, SCATTER, ".v.tBNTrc")
COLLECTIVE(BOTH, Allgather, allgather, 7, ALL_GATHER, "bnt.NTc")
COLLECTIVE(CALL, Allgatherv, allgatherv, 8, ALL_GATHER, "bnt.V.Tc")
COLLECTIVE(BOTH, Alltoall, alltoall, 7, ALL_TO_ALL, "bnt.NTc")
COLLECTIVE(CALL, Alltoallv, alltoallv, 9, ALL_TO_ALL, "bv.t.V.Tc")
COLLECTIVE(CALL, Alltoallw, alltoallw, 9, ALL_TO_ALL, "bv.w.V.Wc")
COLLECTIVE(BOTH, Neighbor_allgather, neighbor_allgather, 7, NEIGHBOR_GATHER, ".nt.NTc")
COLLECTIVE(CALL, Neighbor_allgatherv, neighbor_allgatherv, 8, NEIGHBOR_GATHER, ".nt.V.Tc")
COLLECTIVE(BOTH, Neighbor_alltoall, neighbor_alltoall, 7, NEIGHBOR_TO_ALL, ".nt.NTc")
COLLECTIVE(CALL, Neighbor_alltoallv, neighbor_alltoallv, 9, NEIGHBOR_TO_ALL, ".v.t.V.Tc")
COLLECTIVE(CALL, Neighbor_alltoallw, neighbor_alltoallw, 9, NEIGHBOR_TO_ALL, ".v.w.V.Wc")

BOTH(Put, put, 8, ONE_SIDED, SEND, ".ntd...o")
BOTH(Rput, rput, 9, ONE_SIDED, SEND, ".ntd...o.")
BOTH(Accumulate, accumulate, 9, ONE_SIDED, SEND, ".ntd....o")
BOTH(Raccumulate, raccumulate, 10, ONE_SIDED, SEND, ".ntd....o.")
BOTH(Get, get, 8, ONE_SIDED, GET, ".ntd...o")
BOTH(Rget, rget, 9, ONE_SIDED, GET, ".ntd...o.")
BOTH(Get_accumulate, get_accumulate, 12, ONE_SIDED, SWAP, "......d.ntxo")
BOTH(Rget_accumulate, rget_accumulate, 13, ONE_SIDED, SWAP, "......d.ntxo.")
CALL(Fetch_and_op, fetch_and_op, 7, ONE_SIDED, SWAP, "..td.xo")
CALL(Compare_and_swap, compare_and_swap, 7, ONE_SIDED, SWAP, "...td.o")
CALL(Win_create, win_create, 6, ONE_SIDED, NONE, "......")
CALL(Win_create_dynamic, win_create_dynamic, 3, ONE_SIDED, NONE, "...")
CALL(Win_allocate, win_allocate, 6, ONE_SIDED, NONE, "......")
CALL(Win_allocate_shared, win_allocate_shared, 6, ONE_SIDED, NONE, "......")
CALL(Win_free, win_free, 1, ONE_SIDED, FREE_GROUP, "h")
CALL(Win_fence, win_fence, 2, ONE_SIDED, NONE, "..")
CALL(Win_start, win_start, 3, ONE_SIDED, NONE, "...")
CALL(Win_complete, win_complete, 1, ONE_SIDED, NONE, ".")
CALL(Win_post, win_post, 3, ONE_SIDED, NONE, "...")
CALL(Win_wait, win_wait, 1, ONE_SIDED, NONE, ".")
CALL(Win_test, win_test, 2, ONE_SIDED, NONE, "..")
CALL(Win_lock, win_lock, 4, ONE_SIDED, NONE, "....")
CALL(Win_lock_all, win_lock_all, 2, ONE_SIDED, NONE, "..")
CALL(Win_unlock, win_unlock, 2, ONE_SIDED, NONE, "..")
CALL(Win_unlock_all, win_unlock_all, 1, ONE_SIDED, NONE, ".")
CALL(Win_flush, win_flush, 2, ONE_SIDED, NONE, "..")
CALL(Win_flush_all, win_flush_all, 1, ONE_SIDED, NONE, ".")
CALL(Win_flush_local, win_flush_local, 2, ONE_SIDED, NONE, "..")
CALL(Win_flush_local_all, win_flush_local_all, 1, ONE_SIDED, NONE, ".")
CALL(Win_sync, win_sync, 1, ONE_SIDED, NONE, ".")

CALL(File_open, file_open, 5, FILE, NONE, ".....")
CALL(File_close, file_close, 1, FILE, NONE, ".")
CALL(File_delete, file_delete, 2, FILE, NONE, "..")
CALL(File_set_size, file_set_size, 2, FILE, NONE, "..")
CALL(File_preallocate, file_preallocate, 2, FILE, NONE, "..")
CALL(File_set_view, file_set_view, 6, FILE, NONE, "......")
CALL(File_seek_shared, file_seek_shared, 3, FILE, NONE, "...")
CALL(File_sync, file_sync, 1, FILE, NONE, ".")
FILE_ACCESS(, , 5, ".", "u")
FILE_ACCESS(, _all, 5, ".", "u")
FILE_ACCESS(, _shared, 5, ".", "u")
FILE_ACCESS(, _ordered, 5, ".", "u")
FILE_ACCESS(, _at, 6, "..", "u")
FILE_ACCESS(, _at_all, 6, "..", "u")
FILE_ACCESS(i, , 5, ".", "q")
FILE_ACCESS(i, _all, 5, ".", "q")
FILE_ACCESS(i, _shared, 5, ".", "q")
FILE_ACCESS(i, _at, 6, "..", "q")
FILE_ACCESS(i, _at_all, 6, "..", "q")
SPLIT_FILE_ACCESS(_all, 4, ".")
SPLIT_FILE_ACCESS(_ordered, 4, ".")
SPLIT_FILE_ACCESS(_at_all, 5, "..")

CALL(Comm_create, comm_create, 3, COMMUNICATOR, NONE, "...")
CALL(Comm_create_group, comm_create_group, 4, COMMUNICATOR, NONE, "....")
CALL(Comm_dup, comm_dup, 2, COMMUNICATOR, NONE, "..")
CALL(Comm_dup_with_info, comm_dup_with_info, 3, COMMUNICATOR, NONE, "...")
CALL(Comm_idup, comm_idup, 3, COMMUNICATOR, NONE, "...")
CALL(Comm_split, comm_split, 4, COMMUNICATOR, NONE, "....")
CALL(Comm_split_type, comm_split_type, 5, COMMUNICATOR, NONE, ".....")
CALL(Comm_free, comm_free, 1, COMMUNICATOR, FREE_GROUP, "h")
CALL(Comm_disconnect, comm_disconnect, 1, COMMUNICATOR, FREE_GROUP, "h")
CALL(Comm_accept, comm_accept, 5, COMMUNICATOR, NONE, ".....")
CALL(Comm_connect, comm_connect, 5, COMMUNICATOR, NONE, ".....")
CALL(Intercomm_create, intercomm_create, 6, COMMUNICATOR, NONE, "......")
CALL(Intercomm_merge, intercomm_merge, 3, COMMUNICATOR, NONE, "...")
CALL(Cart_create, cart_create, 6, COMMUNICATOR, NONE, "......")
CALL(Cart_sub, cart_sub, 3, COMMUNICATOR, NONE, "...")
CALL(Graph_create, graph_create, 6, COMMUNICATOR, NONE, "......")
CALL(Dist_graph_create, dist_graph_create, 9, COMMUNICATOR, NONE, ".........")
CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, COMMUNICATOR, NONE, "..........")
