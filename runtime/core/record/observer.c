#include "runtime/core/record/observer.h"

struct observer *observer_list;

void observer_add_own(struct observer *observer)
{
	observer->next = observer_list;
	observer_list = observer;
}

void observer_add(struct observer *observer)
{
	observer_add_own(observer);
}

static void finish(bool all)
{
	for (struct observer *observer = observer_list; observer; observer = observer->next)
		if (observer->finish && (all || !observer->finishes_alone) &&
		    !atomic_exchange(&observer->has_finished, true))
			observer->finish();
}

void observer_finish_all(void)
{
	finish(true);
}

void observer_finish_before_freeze(void)
{
	finish(false);
}

void observer_forget_all(void)
{
	for (struct observer **link = &observer_list; *link;) {
		if ((*link)->forget) {
			(*link)->forget();
			link = &(*link)->next;
		} else {
			*link = (*link)->next;
		}
	}
}
