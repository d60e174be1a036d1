add_library(writer OBJECT
  batch.c chunk_reader.c cursor.c dictionary.c facts.c file_io.c formatter.c header.c labels.c matcher.c meanings.c
  merge.c player.c process.c process_index.c prv_file.c remarks.c router.c row.c run.c slicer.c sorter.c spool_chunk.c
  spool_folder.c thread_transport.c timebase.c trace_name.c worker.c
  burst.c burst_gap.c burst_tally.c
  code_meanings.c crowding.c doubts.c library.c symbols.c)
target_include_directories(writer PRIVATE ${DEFLATE_INCLUDE_DIR})
target_link_libraries(writer PUBLIC ${DEFLATE_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(symbols)
