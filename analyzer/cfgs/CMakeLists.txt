# The Paraver configurations. Each is some windows, perhaps a table of the last window, and then cfg_write.

# cfg_window(NAME [OPEN] [MESSAGES] [LOGICAL] [GRADIENT] [MAXIMUM y] HOW), where HOW is either
#   FUNCTIONS pair... [COMPOSE function] [TYPES number... LABELS label...]
# or, for two earlier windows combined, OPERATION name OF id id.
function(cfg_window name)
  cmake_parse_arguments(PARSE_ARGV 1 the "OPEN;MESSAGES;LOGICAL;GRADIENT" "MAXIMUM;COMPOSE;OPERATION"
    "FUNCTIONS;TYPES;LABELS;OF")
  math(EXPR windows "${windows} + 1")
  string(TOLOWER ${the_OPEN} open)
  string(TOLOWER ${the_MESSAGES} messages)
  if(NOT the_MAXIMUM)
    set(the_MAXIMUM 300)
  endif()

  if(the_OPERATION)
    list(JOIN the_OF " " identifiers)
    set(lines "type composed" "id ${windows}" "factors 1.0 1.0" "operation ${the_OPERATION}"
      "identifiers ${identifiers}")
  else()
    set(lines "type single" "id ${windows}")
  endif()
  list(APPEND lines "position_x 100" "position_y 100" "width 900" "height 300" "comm_lines_enabled ${messages}")
  if(the_LOGICAL)
    list(APPEND lines "logical_filtered true" "physical_filtered false")
  endif()
  if(the_GRADIENT)
    list(APPEND lines "color_mode window_in_null_gradient_mode" "compute_y_max true")
  endif()
  list(APPEND lines "units Microseconds" "maximum_y ${the_MAXIMUM}" "minimum_y 0" "level thread"
    "object appl { 1, { All } }" "begin_time_relative 0.0" "end_time_relative 1.0" "open ${open}")
  if(the_FUNCTIONS)
    list(LENGTH the_FUNCTIONS count)
    list(JOIN the_FUNCTIONS "}, {" functions)
    list(APPEND lines "selected_functions { ${count}, { {${functions}} } }")
  endif()
  if(the_COMPOSE)
    list(APPEND lines "compose_functions { 1, { {compose_thread, ${the_COMPOSE}} } }")
  endif()
  if(the_TYPES)
    list(LENGTH the_TYPES count)
    list(JOIN the_TYPES " " types)
    list(JOIN the_LABELS "\" \"" labels)
    list(APPEND lines "filter_module evt_type ${count} ${types}" "filter_module evt_type_label ${count} \"${labels}\"")
  endif()

  list(JOIN lines "\nwindow_" lines)
  string(REPEAT "#" 80 rule)
  set(body "${body}\n${rule}\n< NEW DISPLAYING WINDOW ${name} >\n${rule}\nwindow_name ${name}\nwindow_${lines}\n"
    PARENT_SCOPE)
  set(windows ${windows} PARENT_SCOPE)
endfunction()

# cfg_table(NAME MINIMUM MAXIMUM DELTA [HISTOGRAM] [AUTOSCALE]) gives the time with each value of the last window.
function(cfg_table name minimum maximum delta)
  cmake_parse_arguments(PARSE_ARGV 4 the "HISTOGRAM;AUTOSCALE" "" "")
  set(hides True)
  set(zoom Disabled)
  set(scales False)
  if(the_HISTOGRAM)
    set(hides False)
    set(zoom Enabled)
  endif()
  if(the_AUTOSCALE)
    set(scales True)
  endif()
  string(JOIN "\nAnalyzer2D." table "< NEW ANALYZER2D >" "Name: ${name}" "X: 100" "Y: 450" "Width: 900" "Height: 400"
    "ControlWindow: ${windows}" "DataWindow: ${windows}" "Accumulator: Semantic" "Statistic: Time" "CalculateAll: True"
    "HideCols: ${hides}" "HorizVert: Horizontal" "Color: True" "Zoom: ${zoom}" "AnalysisLimits: Alltrace"
    "ComputeYScale: ${scales}" "Minimum: ${minimum}" "Maximum: ${maximum}" "Delta: ${delta}" "ComputeGradient: True")
  set(body "${body}\n${table}\n" PARENT_SCOPE)
endfunction()

function(cfg_write file description)
  set(path ${PROJECT_BINARY_DIR}/share/tracecc/cfgs/${file})
  string(JOIN "\n" text "#ParaverCFG" "ConfigFile.Version: 3.4" "ConfigFile.NumWindows: ${windows}"
    ConfigFile.BeginDescription "${description}" ConfigFile.EndDescription "${body}")
  file(WRITE ${path} "${text}")
  install(FILES ${path} DESTINATION share/tracecc/cfgs)
  set(body "" PARENT_SCOPE)
  set(windows 0 PARENT_SCOPE)
endfunction()

set(body "")
set(windows 0)
set(last_value FUNCTIONS "thread, Last Evt Val" "evt_type, =" "evt_value, All")
set(next_value FUNCTIONS "thread, Next Evt Val" "evt_type, =" "evt_value, All")
set(mpi_call FUNCTIONS "thread, Last Evt Val" "evt_type, [x,y]" "evt_value, All"
  TYPES 50000001 50000005 LABELS "MPI Point-to-point" "MPI I/O")

cfg_window(State OPEN MESSAGES LOGICAL MAXIMUM 32 FUNCTIONS "thread, State As Is" "evt_type, All")
cfg_table("Time by state" 0 40 1)
cfg_write(states.cfg "The state of each thread, with messages, and the time in each state.")

cfg_window("MPI call" OPEN MESSAGES LOGICAL ${mpi_call})
cfg_write(mpi_calls.cfg "The MPI call that each thread is in, with messages.")

cfg_window("MPI call" ${mpi_call})
cfg_table("MPI profile" 0 1000 1)
cfg_write(mpi_profile.cfg "The time of each thread in each MPI call, and outside MPI.")

cfg_window(Region OPEN ${last_value} COMPOSE "Stacked Val" TYPES 60000019 LABELS "User function")
cfg_table("Time by region" 1 10000 1)
cfg_write(regions.cfg "The innermost user region or function of each thread, and the exclusive time in each.")

cfg_window("Parallel region" OPEN ${last_value} COMPOSE "Stacked Val"
  TYPES 60000018 LABELS "Executed OpenMP parallel function")
cfg_table("Time by parallel region" 1 10000 1)
cfg_write(openmp.cfg "The parallel region that each thread executes, and the time in each.")

cfg_window(Kernel OPEN MESSAGES ${last_value} COMPOSE "As Is"
  TYPES 63000006 64200000 LABELS "CUDA kernel execution" "OpenCL kernel name")
cfg_table("Time by kernel" 1 10000 1)
cfg_write(kernels.cfg "The CUDA or OpenCL kernel that each queue of a device runs, and the time in each.")

cfg_window("State duration" MAXIMUM 1 FUNCTIONS "thread, State Record Dur." "evt_type, All")
cfg_window(Useful MAXIMUM 1 FUNCTIONS "thread, Useful" "evt_type, All")
cfg_window("Useful duration" OPEN GRADIENT MAXIMUM 1000 OPERATION product OF 1 2)
cfg_table("Histogram of useful duration" 0.001 1000 5 HISTOGRAM AUTOSCALE)
cfg_write(useful_duration.cfg "The length of each burst of computation, and a histogram of those lengths.")

cfg_window(Instructions ${next_value} TYPES 42000050 LABELS "PAPI_TOT_INS [Instr completed]")
cfg_window(Cycles ${next_value} TYPES 42000059 LABELS "PAPI_TOT_CYC [Total cycles]")
cfg_window(IPC OPERATION divide OF 1 2)
cfg_window(Useful MAXIMUM 1 FUNCTIONS "thread, Useful")
cfg_window("Useful IPC" OPEN GRADIENT MAXIMUM 4 OPERATION product OF 3 4)
cfg_table("Histogram of useful IPC" 0.05 8 0.05 HISTOGRAM)
cfg_write(ipc.cfg
  "Instructions per cycle during computation, and their histogram. Needs PAPI_TOT_INS and PAPI_TOT_CYC.")
