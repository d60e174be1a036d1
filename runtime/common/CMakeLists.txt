# Code that several sources of events link.
add_library(call_stack OBJECT stack.c)
add_library(kernel_event OBJECT kernel_event.c)
