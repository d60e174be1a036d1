// A function of the program's own that has a lock routine's name is still the one that is called.
// flags: -fopenmp
// expect: event 60000001 * 1
#include <omp.h>

struct Counted {
	omp_lock_t lock;
	int uses = 0;
	void omp_set_lock(omp_lock_t *which)
	{
		::omp_set_lock(which);
		uses++;
	}
	void use()
	{
		omp_set_lock(&lock);
		omp_unset_lock(&lock);
	}
};

int main()
{
	Counted counted;
	omp_init_lock(&counted.lock);
#pragma omp parallel num_threads(2)
	counted.use();
	return counted.uses != 2;
}
