/* extrae.h: Tracecc's form of Extrae's user interface. */
#include "extrae_user_events.h"
