/* extrae_internals.h: Extrae keeps its calls for runtimes here. Tracecc's are with the others. */
#include "extrae_user_events.h"
