#include "runtime/core/record/observer.h"

struct observer *observer_list;

void observer_add(struct observer *observer)
{
	observer->next = observer_list;
	observer_list = observer;
}

void observer_finish_all(void)
{
	static _Atomic bool has_finished;
	if (atomic_exchange(&has_finished, true))
		return;
	FOR_EACH_OBSERVER (observer)
		if (observer->finish)
			observer->finish();
}
